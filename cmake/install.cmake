# `cmake --install`: the program, the manual, and the manual page and completions that the program itself writes.
include(GNUInstallDirs)

install(TARGETS nsift)
file(GLOB readmes "${PROJECT_SOURCE_DIR}/README*.md")
install(FILES LICENSE ${readmes} TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(NSIFT_LIBRARIES)
  install(FILES "${NSIFT_LIBRARIES}/NOTICES" TYPE DOC)
endif()

function(nsift_install_reference part name folder)
  set(file "${CMAKE_BINARY_DIR}/generated/nsift.${part}")
  add_custom_command(TARGET nsift POST_BUILD COMMAND nsift reference ${part} > "${file}" VERBATIM)
  install(FILES "${file}" DESTINATION "${folder}" RENAME ${name})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  nsift_install_reference(man nsift.1 "${CMAKE_INSTALL_MANDIR}/man1")
  nsift_install_reference(bash nsift "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  nsift_install_reference(zsh _nsift "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
  nsift_install_reference(fish nsift.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
endif()
