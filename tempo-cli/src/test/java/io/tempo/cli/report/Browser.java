package io.tempo.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.openqa.selenium.Capabilities;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.remote.service.DriverService;

/** Starts a headless browser from PATH that makes no connection of its own. */
enum Browser {
    CHROMIUM {
        @Override
        ReportPage start() throws IOException {
            ChromeOptions options = new ChromeOptions()
                    .setBinary(onPath("chromium"))
                    .addArguments(
                            "--headless",
                            "--disable-gpu",
                            "--disable-dev-shm-usage",
                            "--disable-quic",
                            "--no-first-run",
                            "--disable-background-networking",
                            "--disable-component-update",
                            "--disable-sync",
                            "--disable-breakpad",
                            "--host-resolver-rules=MAP * ~NOTFOUND");
            if (System.getProperty("user.name").equals("root")) {
                options.addArguments("--no-sandbox");
            }
            return connect(new ChromeDriverService.Builder(), "chromedriver", options);
        }
    },
    FIREFOX {
        @Override
        ReportPage start() throws IOException {
            FirefoxOptions options = new FirefoxOptions()
                    .setBinary(onPath("firefox").toPath())
                    .addArguments("-headless")
                    .addPreference("network.dns.disabled", true);
            List.of(
                            "app.normandy.enabled",
                            "app.update.auto",
                            "browser.region.update.enabled",
                            "datareporting.healthreport.uploadEnabled",
                            "datareporting.policy.dataSubmissionEnabled",
                            "dom.ipc.processPrelaunch.enabled",
                            "extensions.update.enabled",
                            "media.gmp-manager.updateEnabled",
                            "network.captive-portal-service.enabled",
                            "network.connectivity-service.enabled",
                            "toolkit.telemetry.enabled")
                    .forEach(preference -> options.addPreference(preference, false));
            return connect(new GeckoDriverService.Builder(), "geckodriver", options);
        }
    };

    /** Skips the test if the browser or its driver is missing, or fails it if the variable CI is set. */
    abstract ReportPage start() throws IOException;

    private static ReportPage connect(DriverService.Builder<?, ?> builder, String driver, Capabilities options)
            throws IOException {
        DriverService service = builder.usingDriverExecutable(onPath(driver))
                .withTimeout(Duration.ofMinutes(1))
                .build();
        service.start();
        try {
            return new ReportPage(service, options);
        } catch (RuntimeException failure) {
            service.stop();
            throw failure;
        }
    }

    private static File onPath(String program) {
        Optional<File> found = Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst();
        assumeTrue(found.isPresent() || System.getenv("CI") != null, program + " is not on PATH");
        assertThat(found).as("CI needs %s on PATH", program).isPresent();
        return found.orElseThrow();
    }
}
