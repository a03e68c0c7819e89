// The bounds-checked C functions that CANN's host headers bring with them.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif

typedef int errno_t;

static inline errno_t memmove_s(void* target, size_t room, const void* source, size_t bytes) {
    if (target == NULL || source == NULL) return EINVAL;
    if (bytes > room) return ERANGE;
    memmove(target, source, bytes);
    return EOK;
}

static inline errno_t memcpy_s(void* target, size_t room, const void* source, size_t bytes) {
    return memmove_s(target, room, source, bytes);
}

static inline errno_t memset_s(void* target, size_t room, int value, size_t bytes) {
    if (target == NULL) return EINVAL;
    memset(target, value, bytes < room ? bytes : room);
    return bytes > room ? ERANGE : EOK;
}

static inline errno_t strcpy_s(char* target, size_t room, const char* source) {
    return source == NULL ? EINVAL : memmove_s(target, room, source, strlen(source) + 1);
}

static inline int sprintf_s(char* target, size_t room, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(target, room, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < room ? length : -1;
}
