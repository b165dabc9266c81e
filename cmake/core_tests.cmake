# The differential test of the two SQLite readers.
if(NSIFT_TESTS)
  add_executable(compare_readers EXCLUDE_FROM_ALL tests/core/compare_readers.c)
  target_link_libraries(compare_readers PRIVATE nsift_core)
  add_dependencies(test-programs compare_readers)
endif()
