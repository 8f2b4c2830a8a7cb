package c

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
)

// library has the commonest standard names, by their headers. Those with no extension are C++'s.
var library = map[string]string{
	"assert.h": "assert",
	"ctype.h":  "isalnum isalpha iscntrl isdigit islower isprint ispunct isspace isupper isxdigit tolower toupper",
	"errno.h":  "errno EAGAIN EDOM EEXIST EINTR EINVAL ENOENT ENOMEM ERANGE",
	"float.h":  "DBL_DIG DBL_EPSILON DBL_MAX DBL_MIN FLT_DIG FLT_EPSILON FLT_MAX FLT_MIN",
	"limits.h": "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN UINT_MAX ULONG_MAX",
	"math.h": `INFINITY M_PI NAN acos asin atan atan2 ceil cos exp fabs floor fmod hypot isinf isnan log10 log2 pow
		sin sqrt sqrtf tan`,
	"signal.h":  "SIGABRT SIGINT SIGTERM sig_atomic_t",
	"stdarg.h":  "va_arg va_copy va_end va_list va_start",
	"stdbool.h": "bool false true",
	"stddef.h":  "NULL offsetof ptrdiff_t size_t",
	"stdint.h": `INT32_MAX INT32_MIN INT64_MAX INT64_MIN SIZE_MAX UINT16_MAX UINT32_MAX UINT64_MAX UINT8_MAX int16_t
		int32_t int64_t int8_t intmax_t intptr_t uint16_t uint32_t uint64_t uint8_t uintmax_t uintptr_t`,
	"stdio.h": `EOF FILE fclose fflush fgetc fgets fopen fprintf fputc fputs fread fscanf fseek ftell fwrite getchar
		perror printf putchar puts scanf snprintf sprintf sscanf stderr stdin stdout vsnprintf`,
	"stdlib.h": `EXIT_FAILURE EXIT_SUCCESS RAND_MAX abort atof atoi atol bsearch calloc exit free getenv malloc qsort
		rand realloc srand strtod strtol strtoul`,
	"string.h": `memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strerror strlen strncat strncmp
		strncpy strrchr strstr strtok`,
	"time.h": "CLOCKS_PER_SEC clock_t difftime gmtime localtime mktime strftime time_t",
	"algorithm": `all_of any_of binary_search clamp copy copy_if count_if equal fill find find_if for_each lower_bound
		max max_element min min_element none_of remove_if reverse shuffle sort
		stable_sort transform unique upper_bound`,
	"any": "any any_cast", "array": "array", "atomic": "atomic", "bitset": "bitset", "chrono": "chrono",
	"condition_variable": "condition_variable", "deque": "deque", "exception": "exception exception_ptr",
	"filesystem": "filesystem", "fstream": "fstream ifstream ofstream", "functional": "bind function invoke",
	"future": "async future promise", "iomanip": "setfill setprecision setw", "iostream": "cerr cin clog cout endl",
	"iterator": "back_inserter distance", "limits": "numeric_limits", "list": "list", "map": "map multimap",
	"memory":  "make_shared make_unique shared_ptr unique_ptr weak_ptr",
	"mutex":   "lock_guard mutex scoped_lock unique_lock",
	"numeric": "accumulate gcd iota lcm", "optional": "nullopt optional", "queue": "priority_queue queue",
	"random": "mt19937 random_device uniform_int_distribution uniform_real_distribution", "regex": "regex",
	"set": "multiset set", "span": "span", "sstream": "istringstream ostringstream stringstream", "stack": "stack",
	"stdexcept": "invalid_argument length_error logic_error out_of_range overflow_error runtime_error",
	"string":    "getline stod stoi stol string to_string", "string_view": "string_view",
	"thread": "this_thread thread",
	"tuple":  "make_tuple tie tuple", "unordered_map": "unordered_map", "unordered_set": "unordered_set",
	"utility": "exchange forward make_pair move pair swap", "variant": "variant visit", "vector": "vector",
}

var headerOf = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for header, names := range library {
		for name := range strings.FieldsSeq(names) {
			byName[name] = header
		}
	}
	return byName
})

// libraryNames are those of C's library.
func libraryNames() (names []string) {
	for name, header := range headerOf() {
		if path.Ext(header) != "" && header != "stdbool.h" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// standardCost puts a name's own header before any guess at another name, the compiler's too.
const standardCost = 2 * rules.ToolCost

// formerHome matches the namespaces that names passed through on their way into the standard.
var formerHome = regexp.MustCompile(`\bstd::((?:tr1|experimental)::)$`)

// standardMoves give a standard name what it lacks: its header, or its place in std.
func standardMoves(site *rules.Site) []rules.Move {
	name, above := site.Name.Text, site.Text[:site.Name.Start]
	header, near := headerOf()[name], above[max(len(above)-40, 0):]
	inStd, modern := strings.HasSuffix(near, "std::"), path.Ext(header) == ""
	includes := func(header string) bool { return strings.Contains(above, "<"+header+">") }
	if !modern && (inStd || path.Ext(site.Path) != ".c" && path.Ext(site.Path) != ".h") {
		if own := "c" + strings.TrimSuffix(header, ".h"); inStd || !includes(header) && !cHeader.MatchString(above) {
			header = own
		}
	}
	var move rules.Move
	switch former := formerHome.FindStringSubmatch(near); {
	case inStd && (name == "tr1" || name == "experimental") && strings.HasPrefix(site.Text[site.Name.End():], "::"):
		move = site.Replace("std::"+name+" → std", site.Name.Start, site.Name.End()+2, "")
	case header == "" || header == "c":
		return nil
	case former != nil:
		move = site.Replace("std::"+former[1]+name+" → std::"+name, len(above)-len(former[1]), len(above), "")
	case !inStd && rules.Selected(site.Tokens, site.Index(site.Name.Start)):
		return nil
	case modern && !inStd && !strings.Contains(above, "using namespace std"):
		if !includes(header) {
			return nil // it may as well be the project's own
		}
		move = site.Replace(name+" → std::"+name, len(above), len(above), "std::")
	case includes(header):
		return nil
	default:
		move = site.ImportLine("#include <"+header+">", systemInclude, preamble)
	}
	move.Cost = standardCost
	return []rules.Move{move}
}

var (
	systemInclude = regexp.MustCompile(`(?m)^#\s*include\s*<[^>\n]+>.*\n`)
	cHeader       = regexp.MustCompile(`<std\w+\.h>`)
	formerHeader  = regexp.MustCompile(`<(?:(\w+)\.h|(?:tr1|experimental)/(\w+))>`)
)

// movedHeader renames a header of C++ that is now standard under another name, such as iostream.h.
func movedHeader(site *rules.Site) []rules.Move {
	start, end := lines.Span(site.Text, site.Problem.Line)
	m := formerHeader.FindStringSubmatchIndex(site.Text[start:end])
	if m == nil || path.Ext(site.Path) == ".c" {
		return nil
	}
	typed := site.Text[start+m[0] : start+m[1]]
	if header := presentName(typed); header != "" {
		move := site.Replace(typed+" → <"+header+">", start+m[0], start+m[1], "<"+header+">")
		move.Cost = standardCost
		return []rules.Move{move}
	}
	return nil
}

// presentName returns the name that a header in angle brackets has today, if it had another.
func presentName(header string) string {
	if m := formerHeader.FindStringSubmatch(header); m != nil && library[m[1]+m[2]] != "" {
		return m[1] + m[2]
	}
	return ""
}
