# What `cmake --install` and CPack put in a prefix. Every path in it is relative, so it can be moved.

set(pleat_data share/pleat)
set(pleat_package lib/cmake/Pleat)
set(pleat_environment lib/pleat/env) # The prefix of the libraries that Pleat needs, or a link to it.

set(rpath ${CMAKE_INSTALL_RPATH} $ORIGIN/../${pleat_environment}/lib $ORIGIN/../lib)
# Otherwise CMake pads the built programs' path with empty entries, which mean the current folder.
set_target_properties(pleat pleat-torch PROPERTIES
  INSTALL_RPATH "${rpath}" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pleat EXPORT Pleat DESTINATION bin)
install(TARGETS pleat-torch DESTINATION libexec)
# This drops the folders that they were linked from, and the one that conda's Clang appends.
list(JOIN rpath : rpath)
foreach(program bin/pleat libexec/pleat-torch)
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${program}\"
                     NEW_RPATH [[${rpath}]])")
endforeach()

# pleat_NAME becomes Pleat::NAME.
get_directory_property(libraries BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM libraries pleat pleat-torch pleat_bench pleat_cli pleat_kernels pleat_precompiled)
foreach(library IN LISTS libraries)
  string(REPLACE pleat_ "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
endforeach()
target_compile_features(pleat_options INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)
# Users include <pleat/model/layers.h>, and the headers each other as "model/layers.h".
target_include_directories(pleat_options INTERFACE "$<INSTALL_INTERFACE:include;include/pleat>")
install(TARGETS ${libraries} EXPORT Pleat DESTINATION lib)
install(DIRECTORY csrc/ eval train DESTINATION include/pleat
  FILES_MATCHING PATTERN *.h PATTERN tables EXCLUDE)

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/PleatConfig.cmake.in PleatConfig.cmake
  INSTALL_DESTINATION ${pleat_package} PATH_VARS pleat_environment NO_SET_AND_CHECK_MACRO
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(PleatConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Pleat NAMESPACE Pleat:: FILE PleatTargets.cmake DESTINATION ${pleat_package})
install(FILES ${PROJECT_BINARY_DIR}/PleatConfig.cmake ${PROJECT_BINARY_DIR}/PleatConfigVersion.cmake
  DESTINATION ${pleat_package})

install(DIRECTORY configs docs examples DESTINATION ${pleat_data} USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION ${pleat_data})

# With LibTorch from a conda environment, an archive lists the versions to put beside it, and
# `cmake --install` links to that environment.
if(IS_DIRECTORY ${TORCH_INSTALL_PREFIX}/conda-meta)
  set(pins "")
  foreach(package fmt gemmi indicators libhwy libosqp libstdcxx libtorch libzip llvm-openmp mimalloc
                  nlohmann_json openmm openmpi pugixml yaml-cpp zlib)
    file(GLOB records ${TORCH_INSTALL_PREFIX}/conda-meta/${package}-*.json)
    if(records MATCHES "/${package}-([^-/]+)-([^-/]+)\\.json")
      string(APPEND pins "  - ${package}=${CMAKE_MATCH_1}=${CMAKE_MATCH_2}\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT package/environment.yml CONTENT [[
# The libraries that this build of Pleat was linked with.
channels:
  - conda-forge
  - nodefaults
dependencies:
@pins@]] @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/environment.yml DESTINATION ${pleat_data})

  string(CONFIGURE [[
    set(link "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/@pleat_environment@")
    if(NOT IS_DIRECTORY "${CMAKE_INSTALL_PREFIX}/conda-meta"
       AND (IS_SYMLINK "${link}" OR NOT EXISTS "${link}"))
      message(STATUS "Linking: ${link} to @TORCH_INSTALL_PREFIX@")
      get_filename_component(folder "${link}" DIRECTORY)
      file(MAKE_DIRECTORY "${folder}")
      file(CREATE_LINK "@TORCH_INSTALL_PREFIX@" "${link}" SYMBOLIC)
      list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/@pleat_environment@")
    endif()]] link_environment @ONLY)
  install(CODE "${link_environment}" COMPONENT environment)
endif()

set(flavor cpu)
if(TARGET torch_cuda)
  set(flavor cuda)
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME pleat-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}-${flavor})
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Pleat Unspecified /) # All but that link.
include(CPack)
