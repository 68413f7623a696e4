/* Debian's wasi-libc has no setjmp.h. LLVM turns these two calls into WebAssembly exceptions. */
typedef unsigned long long jmp_buf[4];
int setjmp(jmp_buf) __attribute__((returns_twice));
_Noreturn void longjmp(jmp_buf, int);
#define _setjmp setjmp
#define _longjmp longjmp
