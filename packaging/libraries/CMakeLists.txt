# Static builds of the libraries that nsift links, from the unpacked Debian source packages under SOURCES.
# scripts/static-libraries runs this. Compiling the sources directly spares nine configure runs and their programs.
cmake_minimum_required(VERSION 3.18)
project(nsift_libraries LANGUAGES C)

set(CMAKE_C_FLAGS "-O2 -w -DNDEBUG -ffunction-sections")

# Builds lib${name}.a, and installs it with its headers and, for pkg-config, MODULE.pc.
function(library name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "MODULE;CFLAGS;LIBS" "FILES;EXCLUDE;HEADERS;INCLUDES;DEFINES")
  file(GLOB files ${the_FILES})
  if(the_EXCLUDE)
    list(FILTER files EXCLUDE REGEX "${the_EXCLUDE}")
  endif()
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PRIVATE ${the_INCLUDES})
  target_compile_definitions(${name} PRIVATE ${the_DEFINES})
  file(WRITE "${CMAKE_BINARY_DIR}/${the_MODULE}.pc"
    "prefix=\${pcfiledir}/../..\nName: ${the_MODULE}\nDescription: static ${name}\nVersion: 0\n"
    "Cflags: -I\${prefix}/include ${the_CFLAGS}\nLibs: -L\${prefix}/lib -l${name} ${the_LIBS}\n")
  install(TARGETS ${name} DESTINATION lib)
  install(FILES ${the_HEADERS} DESTINATION include)
  install(FILES "${CMAKE_BINARY_DIR}/${the_MODULE}.pc" DESTINATION lib/pkgconfig)
endfunction()

# Debian has a static Linux archive of everything else.
set(from "${SOURCES}/civetweb")
library(civetweb MODULE civetweb FILES ${from}/src/civetweb.c HEADERS ${from}/include/civetweb.h
  INCLUDES ${from}/include DEFINES NO_SSL NO_CGI NO_FILES USE_IPV6 CIVETWEB_API=)
if(NOT WIN32)
  return()
endif()

# The options that Debian's library has and that change what a query may say.
set(from "${SOURCES}/sqlite3/amalgamation")
library(sqlite3 MODULE sqlite3 FILES ${from}/sqlite3.c HEADERS ${from}/sqlite3.h
  DEFINES SQLITE_ENABLE_MATH_FUNCTIONS SQLITE_ALLOW_ROWID_IN_VIEW SQLITE_LIKE_DOESNT_MATCH_BLOBS SQLITE_SOUNDEX
    SQLITE_USE_URI=1 SQLITE_OMIT_LOAD_EXTENSION)
target_compile_options(sqlite3 PRIVATE -fno-strict-aliasing)

set(from "${SOURCES}/lz4/lib")
library(lz4 MODULE liblz4 FILES ${from}/lz4.c HEADERS ${from}/lz4.h)

set(from "${SOURCES}/libzstd/lib")
library(zstd MODULE libzstd FILES ${from}/common/*.c ${from}/compress/*.c ${from}/decompress/*.c
  HEADERS ${from}/zstd.h ${from}/zstd_errors.h DEFINES ZSTD_DISABLE_ASM ZSTD_NO_INLINE ZSTD_TRACE=0)

set(from "${SOURCES}/jansson/src")
set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 1)
set(json_have_atomic_builtins 1)
set(json_have_sync_builtins 1)
configure_file(${from}/jansson_config.h.in jansson/jansson_config.h @ONLY)
file(WRITE ${CMAKE_BINARY_DIR}/jansson/jansson_private_config.h "")
library(jansson MODULE jansson FILES ${from}/*.c HEADERS ${from}/jansson.h ${CMAKE_BINARY_DIR}/jansson/jansson_config.h
  INCLUDES ${from} ${CMAKE_BINARY_DIR}/jansson
  DEFINES HAVE_STDINT_H HAVE_UNISTD_H HAVE_ATOMIC_BUILTINS HAVE_SYNC_BUILTINS USE_WINDOWS_CRYPTOAPI)

set(from "${SOURCES}/pcre2/src")
configure_file(${from}/config.h.generic pcre2/config.h COPYONLY)
configure_file(${from}/pcre2.h.generic pcre2/pcre2.h COPYONLY)
configure_file(${from}/pcre2_chartables.c.dist pcre2/pcre2_chartables.c COPYONLY)
library(pcre2-8 MODULE libpcre2-8 CFLAGS -DPCRE2_STATIC
  FILES ${from}/pcre2_*.c ${CMAKE_BINARY_DIR}/pcre2/pcre2_chartables.c
  EXCLUDE "_(dftables|fuzzsupport|jit_match|jit_misc|jit_test|printint|ucptables)\\.c$"
  HEADERS ${CMAKE_BINARY_DIR}/pcre2/pcre2.h INCLUDES ${from} ${CMAKE_BINARY_DIR}/pcre2
  DEFINES HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_STATIC PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_UNICODE)

set(from "${SOURCES}/libuv1")
library(uv MODULE libuv LIBS "-lpsapi -liphlpapi -luserenv -lws2_32" FILES ${from}/src/*.c ${from}/src/win/*.c
  HEADERS ${from}/include/uv.h INCLUDES ${from}/include ${from}/src DEFINES WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0602)
target_compile_options(uv PRIVATE -fno-strict-aliasing)
install(DIRECTORY ${from}/include/uv DESTINATION include)

set(from "${SOURCES}/utf8proc")
library(utf8proc MODULE libutf8proc CFLAGS -DUTF8PROC_STATIC FILES ${from}/utf8proc.c HEADERS ${from}/utf8proc.h
  DEFINES UTF8PROC_STATIC)

set(from "${SOURCES}/cmocka")
library(cmocka MODULE cmocka FILES ${from}/src/cmocka.c HEADERS ${from}/include/cmocka.h INCLUDES ${from}/include
  DEFINES HAVE_MALLOC_H HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_STRINGS_H HAVE_SNPRINTF HAVE_VSNPRINTF
    HAVE_GCC_THREAD_LOCAL_STORAGE)
