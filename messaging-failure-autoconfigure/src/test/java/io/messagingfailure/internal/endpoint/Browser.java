package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.springframework.core.io.ClassPathResource;

/** Headless Chromium from the PATH, driven by what a user sees. Every step waits until it can be taken. */
final class Browser implements AutoCloseable {

    final ChromeDriver driver;

    /** Without Chromium it prints what is left out and aborts the tests, or fails them if {@code CI=true}. */
    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--window-size=1280,1000");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        // The page refreshes every half second, and a test may shorten its patience with the application.
        driver.executeCdpCommand("Page.addScriptToEvaluateOnNewDocument", Map.of("source", """
                const later = setTimeout;
                window.setTimeout = (task, millis, ...rest) =>
                    later(task, {5000: 500, 10000: window.patience}[millis] ?? millis, ...rest);"""));
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> leaveOut(program))
                .toFile();
    }

    private static Path leaveOut(String program) {
        String notice = "The console's browser tests are LEFT OUT: " + program + " is not on the PATH.";
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            throw new IllegalStateException(notice + " CI must run them: install chromium and chromium-driver.");
        }
        System.err.println(notice);
        return abort(notice);
    }

    void open(Site site) {
        open(site.url + "/console");
    }

    /** Opens an address as somebody does who was sent it. */
    void open(String address) {
        driver.get("about:blank");
        driver.get(address);
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Clicks an element that a refresh may replace. */
    void click(String selector) {
        eventually(() -> find(selector).click());
    }

    void type(String selector, CharSequence... keys) {
        eventually(() -> {
            find(selector).clear();
            find(selector).sendKeys(keys);
        });
    }

    void counts(String selector, int count) {
        eventually(
                () -> assertThat(driver.findElements(By.cssSelector(selector))).hasSize(count));
    }

    /** What axe-core finds wrong with the page as it is, and whatever lies beside the screen. */
    void isUsable() throws IOException {
        if (driver.executeScript("return window.axe === undefined").equals(true)) {
            driver.executeScript(new ClassPathResource("axe.min.js").getContentAsString(UTF_8));
        }
        assertThat(driver.executeAsyncScript("""
                const beside = [...document.querySelectorAll('button, input, td, dd, .notice')]
                    .filter(one => one.getBoundingClientRect().right > innerWidth).map(one => one.outerHTML);
                axe.run().then(({violations}) => arguments[0]([...beside,
                    ...violations.flatMap(({id, nodes}) => nodes.map(node => id + ' ' + node.html))]));""")).isEqualTo(List.of());
    }

    /** Saves a picture if {@code -Dscreenshots} names a folder. */
    void show(String name) throws IOException {
        String folder = System.getProperty("screenshots");
        if (folder != null) {
            Files.write(Path.of(folder, name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
        }
    }

    /** Goes to the console by way of the login form. */
    void signIn(Site site, String user) {
        driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        open(site);
        find("#username").sendKeys(user);
        find("#password").sendKeys(SecuritySetups.PASSWORD + "\n");
        sees("#updated", user);
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** Clicks the first button with this text inside the element with this id. */
    void click(String region, String label) {
        eventually(() -> driver.findElement(By.xpath("//*[@id='%s']//button[.='%s']".formatted(region, label)))
                .click());
    }

    void sees(String selector, String... texts) {
        eventually(() -> assertThat(find(selector).getText()).contains(texts));
    }

    void eventually(Runnable step) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(50))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step::run);
    }

    /** Script errors and breaches of the policy since the last call; refused requests do not count. */
    List<String> errors() {
        return driver.manage().logs().get("browser").getAll().stream()
                .map(Object::toString)
                .filter(line -> line.contains("SEVERE") && !line.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
