package c

import (
	"path"
	"slices"
	"strings"

	"selfrepair/internal/spell"
)

// standardHeaders are those of C, and the commonest of POSIX and C++.
var standardHeaders = strings.Fields(`assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h signal.h stdalign.h stdarg.h
	stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h tgmath.h threads.h time.h uchar.h wchar.h wctype.h
	arpa/inet.h dirent.h dlfcn.h fcntl.h getopt.h libgen.h netdb.h netinet/in.h netinet/tcp.h poll.h pthread.h regex.h sched.h semaphore.h strings.h sys/ioctl.h
	sys/mman.h sys/resource.h sys/select.h sys/socket.h sys/stat.h sys/time.h sys/types.h sys/uio.h sys/wait.h syslog.h termios.h unistd.h
	algorithm array atomic cassert cctype chrono climits cmath cstddef cstdint cstdio cstdlib cstring deque exception filesystem fstream functional iomanip iostream
	iterator limits list map memory mutex numeric optional queue set sstream stdexcept string string_view thread tuple type_traits unordered_map unordered_set utility variant vector`)

// likeHeader reports whether one header's name may be a slip for another's. The
// extension that both have lends no slack: zlib.h is no slip for stdlib.h.
func likeHeader(typed, meant string) bool {
	if ext := path.Ext(meant); path.Ext(typed) == ext {
		typed, meant = strings.TrimSuffix(typed, ext), strings.TrimSuffix(meant, ext)
	}
	_, near := spell.Near(typed, meant)
	return near
}

// includesLike reports whether the project includes a header whose name is like that of one that is missing.
func (c *compiler) includesLike(name string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		return slices.Contains(language.Extensions, path.Ext(file)) &&
			slices.ContainsFunc(includeLine.FindAllStringSubmatch(c.session.Text(file), -1), func(m []string) bool { return likeHeader(name, m[1]) })
	})
}
