/* What Lua links to that a browser lacks. With it, the module asks nothing of WASI. */
#include <stdio.h>
#include <time.h>
#include <wasi/api.h>

/* The three functions and the tag that LLVM's lowering of setjmp uses. */
struct jump {
  void *invocation;
  unsigned label;
  struct {
    void *buffer;
    int value;
  } thrown;
};

void __wasm_setjmp(struct jump *jump, unsigned label, void *invocation) {
  jump->invocation = invocation;
  jump->label = label;
}

unsigned __wasm_setjmp_test(struct jump *jump, void *invocation) {
  return jump->invocation == invocation ? jump->label : 0;
}

void __wasm_longjmp(struct jump *jump, int value) {
  jump->thrown.buffer = jump;
  jump->thrown.value = value ? value : 1;
  __builtin_wasm_throw(1, &jump->thrown);
}

__asm__(".globl __c_longjmp\n.tagtype __c_longjmp i32\n__c_longjmp:\n");

/* The sandbox never opens Lua's io library, and keeps only difftime of its os library. */
typedef struct lua_State lua_State;
long long luaL_checkinteger(lua_State *, int);
void lua_pushnumber(lua_State *, double);
void lua_createtable(lua_State *, int, int);
void lua_pushcclosure(lua_State *, int (*)(lua_State *), int);
void lua_setfield(lua_State *, int, const char *);

int luaopen_io(lua_State *l) { return 0; }

static int os_difftime(lua_State *l) {
  double later = luaL_checkinteger(l, 1);
  lua_pushnumber(l, later - luaL_checkinteger(l, 2));
  return 1;
}

int luaopen_os(lua_State *l) {
  lua_createtable(l, 0, 1);
  lua_pushcclosure(l, os_difftime, 0);
  lua_setfield(l, -2, "difftime");
  return 1;
}

/* There are no files and no environment. Lua wants the time only to seed what no level can see. */
FILE *fopen(const char *name, const char *mode) { return NULL; }
FILE *freopen(const char *name, const char *mode, FILE *file) { return NULL; }
char *getenv(const char *name) { return NULL; }
time_t time(time_t *copy) { return 0; }

/* wasi-libc imports the system calls under these names, unless they are defined. */
#define NO_FILE(call, ...) \
  int __imported_wasi_snapshot_preview1_##call(__VA_ARGS__) { return __WASI_ERRNO_BADF; }
NO_FILE(random_get, int buffer, int length)
NO_FILE(fd_close, int file)
NO_FILE(fd_fdstat_get, int file, int result)
NO_FILE(fd_read, int file, int buffers, int count, int result)
NO_FILE(fd_write, int file, int buffers, int count, int result)
NO_FILE(fd_seek, int file, long long offset, int from, int result)
