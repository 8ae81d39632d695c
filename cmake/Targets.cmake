# How a source folder becomes a target.

add_library(pleat_options INTERFACE)
target_include_directories(pleat_options INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc;${PROJECT_SOURCE_DIR}>")
target_compile_options(pleat_options INTERFACE
  "$<BUILD_INTERFACE:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>" -fno-math-errno
  # LibTorch is built by GCC, whose mangling of constrained templates Clang 18 left behind.
  $<$<CXX_COMPILER_ID:Clang>:-fclang-abi-compat=17>)
if(PLEAT_SANITIZERS)
  target_compile_definitions(pleat_options INTERFACE PLEAT_SANITIZED)
  target_compile_options(pleat_options INTERFACE
    -fsanitize=${PLEAT_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(pleat_options INTERFACE -fsanitize=${PLEAT_SANITIZERS})
endif()

# Linking pleat_torch is what lets a folder see LibTorch. at::parallel_for is inlined into its
# caller, so the caller needs OpenMP too.
add_library(pleat_torch INTERFACE)
target_link_libraries(pleat_torch INTERFACE pleat_options torch OpenMP::OpenMP_CXX fmt::fmt
                                            Threads::Threads)
# PyTorch's wheels export their own copies of std::filesystem, some of which crash. Naming the
# standard library first makes its functions the ones that are found.
target_link_options(pleat_torch INTERFACE LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state)

# Makes the target NAME, whose precompiled HEADERS others reuse. They come from LIBRARIES.
function(pleat_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  # With no dates and its own copy of the sources, it can pass from clone to clone through ccache.
  target_compile_options(${name} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp -Xclang -fmodules-embed-all-files>")
endfunction()

# All of <torch/torch.h> would add half to the time of compiling and linting each source.
set(pleat_torch_headers <torch/autograd.h> <torch/nn/module.h> <fmt/ranges.h> <fmt/std.h>)
pleat_precompile(pleat_precompiled HEADERS ${pleat_torch_headers} LIBRARIES pleat_torch)
# What the targets of this folder reuse, if they are marked TORCH. `precompiled_plain` serves others.
set(precompiled_torch pleat_precompiled)

# Embeds the data file .../NAME as a string literal: #include "tables/NAME.inc".
function(pleat_embed target table)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded/${target})
  cmake_path(GET table FILENAME name)
  file(READ ${table} text)
  file(CONFIGURE OUTPUT ${generated}/tables/${name}.inc CONTENT "R\"table(@text@)table\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  target_include_directories(${target} PRIVATE ${generated})
endfunction()

# Embeds configs/*.yaml for SOURCE, as pairs of a name and a text: #include "presets.inc".
function(pleat_embed_presets source)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded/presets)
  file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
  set(pairs "")
  foreach(preset IN LISTS presets)
    cmake_path(GET preset STEM LAST_ONLY name)
    file(READ ${preset} text)
    string(APPEND pairs "{\"${name}\", R\"preset(${text})preset\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/presets.inc CONTENT "@pairs@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
  set_source_files_properties(${source} PROPERTIES INCLUDE_DIRECTORIES ${generated})
endfunction()

# Gives TARGET the sources under FOLDER, and the dependencies that follow:
#   [TORCH] [EXCEPT source...] [PUBLIC library...] [PRIVATE library...]
function(pleat_populate target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "TORCH" "" "EXCEPT;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS ${folder}/cuda/*.cpp)
  list(REMOVE_ITEM sources ${cuda_sources}) # Cuda.cmake adds these where they can be built.
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC pleat_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_TORCH)
    target_link_libraries(${target} PUBLIC pleat_torch)
    target_precompile_headers(${target} REUSE_FROM ${precompiled_torch})
  elseif(precompiled_plain)
    target_precompile_headers(${target} REUSE_FROM ${precompiled_plain})
  endif()

  file(GLOB tables CONFIGURE_DEPENDS ${folder}/tables/*)
  foreach(table IN LISTS tables)
    pleat_embed(${target} ${table})
  endforeach()
endfunction()

# Makes the library pleat_NAME from the folder .../NAME.
function(pleat_library folder)
  cmake_path(GET folder FILENAME name)
  add_library(pleat_${name} STATIC)
  pleat_populate(pleat_${name} ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${ARGN})
endfunction()
