package java

import "strings"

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

// builtins are the commonest classes of java.lang.
var builtins = strings.Fields(`ArithmeticException AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassCastException Cloneable Comparable
	Deprecated Double Enum Error Exception Float FunctionalInterface IllegalArgumentException IllegalStateException IndexOutOfBoundsException Integer
	InterruptedException Iterable Long Math NullPointerException Number NumberFormatException Object Override Runnable RuntimeException SafeVarargs Short String
	StringBuffer StringBuilder SuppressWarnings System Thread Throwable UnsupportedOperationException Void`)

// members lists what commonly follows a dot: the JDK's methods and fields, and the packages and classes of an import.
func members() []string {
	all := strings.Fields(`MAX_VALUE MIN_VALUE UTF_8 abs accept add addAll addExact allMatch anyMatch append apply arraycopy asList charAt clear clone close collect compare
		compareTo compareToIgnoreCase compile computeIfAbsent concat contains containsKey copyOf copyOfRange currentTimeMillis deleteCharAt empty emptyList emptyMap
		endsWith entrySet equals equalsIgnoreCase err fill filter find findFirst flatMap flush forEach format get getBytes getCause getClass getKey getMessage getName
		getOrDefault getSimpleName getValue group hasNext hash hashCode ifPresent indexOf insert intValue isDigit isEmpty isLetter isLetterOrDigit isPresent isWhitespace
		iterator join joining keySet lastIndexOf length longValue map matcher matches max min name next ofNullable ordinal orElse orElseGet orElseThrow out parseDouble
		parseInt parseLong peek poll pop print printf println push put putAll read readLine remove replace replaceAll requireNonNull set setLength singletonList size sort
		split startsWith stream substring test toArray toCharArray toList toLowerCase toString toUpperCase trim unmodifiableList unmodifiableMap valueOf values write`)
	for pkg, classes := range jdk {
		all = append(append(all, strings.Split(pkg, ".")...), strings.Fields(classes)...)
	}
	return all
}
