/* Preloaded into a process, this makes one folder behave like a cluster's or a cloud drive's.
 * BARE_FOLDER names the folder, and BARE_LACKS holds "locks", "mmap" or both. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int lacks(const char *ability, int file) {
    const char *folder = getenv("BARE_FOLDER"), *lacking = getenv("BARE_LACKS");
    char link[64], path[4096] = {0};
    if (file < 0 || !folder || !lacking || !strstr(lacking, ability)) return 0;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && !strncmp(path, folder, strlen(folder));
}

#define FCNTL(name)                                                                     \
    int name(int file, int command, ...) {                                              \
        va_list rest;                                                                   \
        va_start(rest, command);                                                        \
        void *argument = va_arg(rest, void *);                                          \
        va_end(rest);                                                                   \
        int locking = command == F_GETLK || command == F_SETLK || command == F_SETLKW;  \
        if (locking && lacks("locks", file)) return errno = ENOSYS, -1;                 \
        return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, #name))(file, command, argument); \
    }
FCNTL(fcntl)
FCNTL(fcntl64)

int flock(int file, int operation) {
    if (lacks("locks", file)) return errno = ENOSYS, -1;
    return ((int (*)(int, int))dlsym(RTLD_NEXT, "flock"))(file, operation);
}

#define MMAP(name)                                                                      \
    void *name(void *at, size_t size, int protection, int flags, int file, off_t offset) { \
        if (lacks("mmap", file)) return errno = ENODEV, MAP_FAILED;                     \
        void *(*real)(void *, size_t, int, int, int, off_t) = dlsym(RTLD_NEXT, #name);  \
        return real(at, size, protection, flags, file, offset);                         \
    }
MMAP(mmap)
MMAP(mmap64)
