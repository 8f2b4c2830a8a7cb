package java

// jdk has the commonest classes of the JDK that need an import, by package. No name is in it twice.
var jdk = map[string]string{
	"java.io": "BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream Closeable File FileInputStream " +
		"FileNotFoundException FileOutputStream FileReader FileWriter IOException InputStream InputStreamReader OutputStream OutputStreamWriter PrintStream PrintWriter " +
		"Reader Serializable StringReader StringWriter UncheckedIOException Writer",
	"java.math":        "BigDecimal BigInteger RoundingMode",
	"java.net":         "URI URISyntaxException URL",
	"java.nio":         "ByteBuffer CharBuffer",
	"java.nio.charset": "Charset StandardCharsets",
	"java.nio.file":    "Files Path Paths",
	"java.time":        "Clock Duration Instant LocalDate LocalDateTime LocalTime ZoneId ZoneOffset ZonedDateTime",
	"java.util": "ArrayDeque ArrayList Arrays Base64 BitSet Collection Collections Comparator Deque EnumMap EnumSet HashMap HashSet Iterator LinkedHashMap LinkedHashSet " +
		"LinkedList List Locale Map NoSuchElementException Objects Optional PriorityQueue Properties Queue Random Scanner Set Stack StringJoiner TreeMap TreeSet UUID",
	"java.util.concurrent":        "Callable CompletableFuture ConcurrentHashMap CountDownLatch ExecutionException Executor ExecutorService Executors Future TimeUnit",
	"java.util.concurrent.atomic": "AtomicBoolean AtomicInteger AtomicLong AtomicReference",
	"java.util.function":          "BiConsumer BiFunction BinaryOperator Consumer Function Predicate Supplier UnaryOperator",
	"java.util.regex":             "Matcher Pattern",
	"java.util.stream":            "Collectors IntStream Stream",
}
