package main

/*
#define _GNU_SOURCE
#include <pthread.h>
#include <stddef.h>

// guest_stack is the native stack that a guest may use.
static size_t guest_stack = 400 << 10;

#ifdef __GLIBC__
// Before Go starts its threads, give them room for all the frames that the
// meter allows. Only the pages that are used take memory.
__attribute__((constructor)) static void widen_stacks(void) {
	pthread_attr_t attr;
	if (!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, 40 << 20) && !pthread_setattr_default_np(&attr))
		guest_stack = 32 << 20;
}
#endif

static size_t get_guest_stack(void) { return guest_stack; }

void wasmtime_config_async_stack_size_set(void *config, unsigned long long size);
*/
import "C"

import (
	"unsafe"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

// setStack lets a guest use as much of its thread's stack as is safe.
func setStack(config *wasmtime.Config) {
	size := C.get_guest_stack()
	config.SetMaxWasmStack(int(size))
	// Wasmtime refuses a limit above that of its async stacks, though we use
	// none. The Go binding has no setter, but holds the C pointer as its only field.
	C.wasmtime_config_async_stack_size_set(*(*unsafe.Pointer)(unsafe.Pointer(config)), 2*C.ulonglong(size))
}
