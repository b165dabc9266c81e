# The libFuzzer target. It needs clang and NSIFT_SANITIZE=fuzzer-no-link,...; scripts/fuzz.py configures that.
if(NSIFT_TESTS)
  add_executable(fuzz_nsift EXCLUDE_FROM_ALL tests/fuzz/fuzz_nsift.c)
  target_link_libraries(fuzz_nsift PRIVATE nsift_core)
  target_link_options(fuzz_nsift PRIVATE -fsanitize=fuzzer)
endif()
