# `ask --llm`. Only libcurl's headers are used here: the library is loaded when the flag is given, because linking it
# would slow the start of every command.
option(NSIFT_LLM "Let ask --llm call a language model (needs libcurl's headers)" ON)
if(NSIFT_LLM)
  find_path(CURL_HEADERS curl/curl.h)
  if(CURL_HEADERS)
    set_property(SOURCE src/os/http.c APPEND PROPERTY COMPILE_DEFINITIONS NSIFT_LLM)
    set_property(SOURCE src/os/http.c APPEND PROPERTY INCLUDE_DIRECTORIES "${CURL_HEADERS}")
  else()
    message(STATUS "libcurl's headers were not found, so ask --llm is left out")
  endif()
endif()
