# The CUDA back end's tests. A CUDA build runs them on the card. Any other build compiles the same
# kernels for the host, with sanitizers, and runs them in the emulator.

if(TARGET torch_cuda)
  add_executable(test_cuda backend_test.cpp card.cpp)
elseif(PLEAT_SANITIZERS MATCHES thread) # It cannot be combined with the emulator's sanitizers.
  return()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64") # Clang has no __builtin_longjmp for Arm.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_library(pleat_emulated OBJECT ${pleat_kernel_sources} emulator.cpp emulator_test.cpp fiber.cpp)
  set_source_files_properties(${pleat_kernel_sources} PROPERTIES LANGUAGE CXX)
  set_source_files_properties(fiber.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  target_compile_definitions(pleat_emulated PRIVATE PLEAT_CUDA_MACHINE="tests/ops/cuda/emulator.h")
  target_compile_options(pleat_emulated PRIVATE -O1 -g1 ${sanitizers})
  target_link_options(pleat_emulated INTERFACE ${sanitizers})
  target_link_libraries(pleat_emulated PRIVATE pleat_support)

  # This copy of the dispatcher, which knows of the back end, takes the place of the library's.
  list(FILTER pleat_cuda_sources EXCLUDE REGEX "/card\\.cpp$")
  add_executable(test_cuda backend_test.cpp host.cpp ${pleat_cuda_sources}
                           ${PROJECT_SOURCE_DIR}/csrc/ops/dispatch.cpp)
  target_compile_definitions(test_cuda PRIVATE PLEAT_CUDA=1)
  target_link_libraries(test_cuda PRIVATE pleat_emulated)
else()
  return()
endif()

target_link_libraries(test_cuda PRIVATE pleat_ops pleat_support)
target_precompile_headers(test_cuda REUSE_FROM ${precompiled_torch})
gtest_discover_tests(test_cuda DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
