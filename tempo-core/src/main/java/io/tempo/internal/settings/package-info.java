/**
 * Reads and checks the settings under {@code tempo}.
 *
 * <p>{@link SettingsCheck} tests each key against a {@link Rule}. Its errors use {@link Origins} to say where a setting
 * was made, and {@link Spelling} to suggest the key that was meant. {@link Settings} then holds the values that the
 * runtime reads, with {@link StepSettings} and {@link RecordingSettings} as its parts.
 */
@NullMarked
package io.tempo.internal.settings;

import org.jspecify.annotations.NullMarked;
