/** Surefire fetches its JUnit provider only when there is a test to run. */
public class SeedTest {
    @org.junit.Test
    public void runs() {
        org.junit.Assert.assertNotNull(System.getProperty("java.version"));
    }
}
