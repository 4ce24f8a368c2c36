package io.tempo.cli.report;

import static java.util.regex.Matcher.quoteReplacement;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.Capabilities;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriver.Window;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.interactions.PointerInput.Origin;
import org.openqa.selenium.interactions.WheelInput.ScrollOrigin;
import org.openqa.selenium.remote.RemoteWebDriver;
import org.openqa.selenium.remote.service.DriverService;

/** A report in a browser. Input goes through the browser, as a reader's does. The script probe.js tells what it shows. */
final class ReportPage implements AutoCloseable {
    private static final int HEIGHT = 1000;

    private final DriverService service;
    final RemoteWebDriver driver;
    private int width;

    /** Waiting for frames takes most of a probe's time, so only the first probe after a change does it. */
    private boolean isSettled;

    /** A place in the window, in pixels. */
    record Point(int x, int y) {}

    ReportPage(DriverService service, Capabilities options) {
        this.service = service;
        driver = new RemoteWebDriver(service.getUrl(), options, false);
    }

    /** The probe comes before the page's own scripts, so that it sees their errors. */
    static String withProbe(String html) throws IOException {
        return html.replaceFirst(
                "<body>", quoteReplacement("<body><script>" + Traces.resource("probe.js") + "</script>"));
    }

    void open(Path page) {
        isSettled = false;
        driver.get(page.toUri().toString());
    }

    /** Calls a function of probe.js, once the page has handled the input so far and has been drawn. */
    Object probe(String function, Object... arguments) {
        String call = "probe." + function + "(...arguments)";
        String script = isSettled ? "return " + call : "return probe.settled().then(() => " + call + ")";
        isSettled = true;
        return driver.executeScript(script, arguments);
    }

    List<String> lines(String function, Object... arguments) {
        return ((List<?>) probe(function, arguments))
                .stream().map(String::valueOf).toList();
    }

    String text(String selector) {
        return (String) probe("text", selector);
    }

    /** Returns each row of a table as its cells joined by a bar. */
    List<String> rows(String selector) {
        return lines("rows", selector);
    }

    /** Sets the width of the window's content, including its scroll bar. */
    void resize(int newWidth) {
        if (newWidth == width) {
            return;
        }
        // The page's own outerWidth can be 0 or out of date just after a load or a resize.
        Window window = driver.manage().window();
        int frame = window.getSize().width - ((Number) driver.executeScript("return innerWidth")).intValue();
        window.setSize(new Dimension(newWidth + frame, HEIGHT));
        probe("widthBecomes", newWidth);
        width = newWidth;
    }

    /** Returns a place on the timeline. The middle of the first row is at lane 0. */
    Point at(double lane, double micros) {
        return point(probe("onTimeline", lane, micros * 1000));
    }

    /** Returns a place on the strip of the critical path. */
    Point onStrip(double micros) {
        return point(probe("onStrip", micros * 1000));
    }

    /** Returns a place on the strip of the job's events. */
    Point onEventMarks(double micros) {
        return point(probe("onEventMarks", micros * 1000));
    }

    /** Returns the middle of the cell of the chares' matrix that holds a sender and a receiver. */
    Point cell(String sender, String receiver) {
        return point(probe("inMatrix", sender, receiver));
    }

    private static Point point(Object pair) {
        List<?> numbers = (List<?>) pair;
        return new Point(((Number) numbers.get(0)).intValue(), ((Number) numbers.get(1)).intValue());
    }

    /** Returns the name of the page's colour that a canvas has at a place, or "other". */
    String colour(String canvas, Point point) {
        return (String) probe("colour", canvas, point.x, point.y);
    }

    /** Returns the lines of the tooltip. */
    List<String> hover(Point point) {
        moveTo(point).perform();
        return lines("tooltip");
    }

    void click(Point point) {
        moveTo(point).click().perform();
    }

    /** Selenium's own click on an element waits a fifth of a second in Firefox, in case a new page loads. */
    void click(String selector) {
        click(point(probe("onPart", selector)));
    }

    /** Clicks the first button in an element whose text is exactly this. */
    void click(String selector, String text) {
        click(point(probe("onButton", selector, text)));
    }

    void drag(Point from, Point to) {
        move(moveTo(from).clickAndHold(), to).release().perform();
    }

    void scroll(Point point, int pixels) {
        actions()
                .scrollFromOrigin(ScrollOrigin.fromViewport(point.x, point.y), 0, pixels)
                .perform();
    }

    void press(CharSequence... keys) {
        actions().sendKeys(keys).perform();
    }

    void pressIn(String selector, CharSequence... keys) {
        isSettled = false;
        driver.findElement(By.cssSelector(selector)).sendKeys(keys);
    }

    /** Replaces the text of an input. */
    void type(String selector, String text) {
        driver.findElement(By.cssSelector(selector)).clear();
        pressIn(selector, text, Keys.TAB);
    }

    private Actions moveTo(Point point) {
        return move(actions(), point);
    }

    /** Selenium's own moveToLocation always takes a quarter of a second. */
    private static Actions move(Actions actions, Point to) {
        return actions.tick(actions.getActivePointer().createPointerMove(Duration.ZERO, Origin.viewport(), to.x, to.y));
    }

    private Actions actions() {
        isSettled = false;
        return new Actions(driver, Duration.ZERO);
    }

    @Override
    public void close() {
        try {
            driver.quit();
        } finally {
            service.stop();
        }
    }
}
