package python

import "strings"

// standardModules are the standard library's modules in everyday use.
var standardModules = strings.Fields(`abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar codecs collections
	concurrent configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib email enum errno fnmatch fractions
	functools gc getpass glob gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json locale logging lzma math
	mimetypes multiprocessing numbers operator os pathlib pickle platform pprint queue random re secrets select shlex shutil signal socket
	sqlite3 ssl stat statistics string struct subprocess sys tarfile tempfile textwrap threading time tomllib traceback types typing
	unicodedata unittest urllib uuid warnings weakref xml zipfile zlib zoneinfo`)

// standardNames are the names that are commonly imported by themselves, by their homes.
var standardNames = map[string]string{
	"abc":             "ABC ABCMeta abstractmethod",
	"collections":     "Counter OrderedDict defaultdict deque namedtuple",
	"collections.abc": "Awaitable Callable Generator Iterable Iterator Mapping MutableMapping Sequence",
	"contextlib":      "ExitStack asynccontextmanager contextmanager suppress",
	"dataclasses":     "asdict dataclass field",
	"datetime":        "date datetime timedelta timezone tzinfo",
	"decimal":         "Decimal",
	"enum":            "Enum IntEnum",
	"fractions":       "Fraction",
	"functools":       "cached_property lru_cache partial reduce wraps",
	"io":              "BytesIO StringIO",
	"pathlib":         "Path",
	"random":          "choice randint randrange shuffle",
	"secrets":         "choice randbelow token_bytes token_hex token_urlsafe",
	"types":           "MappingProxyType ModuleType SimpleNamespace TracebackType",
	"typing":          "Any ClassVar Dict Final Generic IO List Literal NamedTuple Optional Protocol Set TYPE_CHECKING Tuple TypeVar TypedDict Union cast overload",
}

// standardMembers are the members of the built-in types and of the commonest modules.
var standardMembers = strings.Fields(`add append capitalize casefold center clear copy count decode difference discard encode endswith extend
	find format fromkeys get index insert intersection isalnum isalpha isascii isdigit isidentifier islower isspace issubset isupper items
	join keys ljust lower lstrip partition pop popitem remove removeprefix removesuffix replace reverse rfind rjust rpartition rsplit rstrip
	setdefault sort split splitlines startswith strip title translate union update upper values zfill close flush read readline readlines
	seek tell write compile escape findall finditer fullmatch group groupdict groups match search dump dumps load loads abspath basename
	dirname environ exists getcwd listdir makedirs path argv exit stderr stdin stdout version_info getLogger debug error warn warning
	__class__ __dict__ __doc__ __init__ __module__ __name__ __new__ __qualname__ Any Callable ClassVar Final Generic Iterable Iterator
	Literal Mapping NamedTuple NoReturn Optional Protocol Sequence TYPE_CHECKING TypeVar TypedDict Union cast overload`)
