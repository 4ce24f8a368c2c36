// Lets the reader pick a chare or a node by typing its name.

const MOST_SUGGESTIONS = 30;

class Picker {
  /** `index` is that of the name in the input, or NOBODY. `onChange` runs after each edit, and on Enter. */
  constructor(input, names, onChange) {
    Object.assign(this, { input, names, index: NOBODY });
    this.suggestions = Object.assign(element("datalist"), { id: `names-${document.querySelectorAll("datalist").length}` });
    document.body.append(this.suggestions);
    input.setAttribute("list", this.suggestions.id);
    Object.assign(input, { placeholder: "name", autocomplete: "off", spellcheck: false });
    input.onfocus = () => this.suggest();
    input.onkeydown = (event) => {
      if (event.key === "Enter") onChange();
    };
    input.oninput = () => {
      this.index = Math.max(names.indexOf(input.value), names.indexOf(input.value.trim()));
      this.suggest();
      onChange();
    };
  }

  get isUnknown() {
    return this.index === NOBODY && this.input.value.trim() !== "";
  }

  set(index) {
    this.index = index;
    this.input.value = this.names[index] ?? "";
    this.input.ariaInvalid = false;
  }

  /** A browser is slow to filter a list of 100,000 names, so it gets only the first matches. */
  suggest() {
    const typed = this.input.value.trim().toLowerCase();
    const matches = [];
    for (const name of this.names) {
      if (name.toLowerCase().includes(typed) && matches.push(name) === MOST_SUGGESTIONS) break;
    }
    this.suggestions.replaceChildren(...matches.map((value) => Object.assign(element("option"), { value })));
    this.input.ariaInvalid = matches.length === 0 && this.isUnknown;
  }
}
