find_package(GTest REQUIRED)
include(GoogleTest)

# Suites whose names start with "Shared" read the folder that PLEAT_TEST_DATA names, and suites
# whose names start with "Long" take minutes. Each kind is registered only on request, and
# "LongShared" is of both kinds.
set(excluded "")
if(NOT IS_DIRECTORY "$ENV{PLEAT_TEST_DATA}")
  string(APPEND excluded ":Shared*:LongShared*")
endif()
if(NOT "$ENV{PLEAT_LONG_TESTS}")
  string(APPEND excluded ":Long*")
endif()

set(precompiled_plain pleat_precompiled_tests)
set(precompiled_torch pleat_precompiled_torch_tests)
pleat_precompile(${precompiled_plain} HEADERS <gmock/gmock.h> <fmt/ranges.h> <fmt/std.h>
  LIBRARIES pleat_options fmt::fmt Threads::Threads GTest::gmock)
pleat_precompile(${precompiled_torch} HEADERS <gmock/gmock.h> ${pleat_torch_headers}
  LIBRARIES pleat_torch GTest::gmock)

pleat_library(support PUBLIC pleat_base GTest::gmock GTest::gtest_main)
set(PLEAT_TESTS_CHECKOUT ${PROJECT_SOURCE_DIR} CACHE STRING "Where the tests find the checkout")
target_compile_definitions(pleat_support PRIVATE PLEAT_SOURCE_DIR="${PLEAT_TESTS_CHECKOUT}")

# Makes the program test_NAME from the folder NAME. CTest runs a WHOLE one as a single test, because
# each of its many would take less time than loading LibTorch.
function(pleat_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WHOLE" "" "")
  add_executable(test_${name})
  pleat_populate(test_${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${arg_UNPARSED_ARGUMENTS}
                 PUBLIC pleat_support)
  if(arg_WHOLE)
    add_test(NAME test_${name} COMMAND test_${name} --gtest_brief=1 --gtest_filter=-${excluded})
  else()
    gtest_discover_tests(test_${name} TEST_FILTER "-${excluded}" DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  endif()
endfunction()

pleat_tests(base)
pleat_tests(report PRIVATE pleat_report)
pleat_tests(bio PRIVATE pleat_bio nlohmann_json::nlohmann_json ZLIB::ZLIB)
pleat_tests(metrics PRIVATE pleat_metrics)
if(pleat_has_openmm)
  pleat_tests(relax PRIVATE pleat_relax hwy::hwy)
  target_include_directories(test_relax SYSTEM PRIVATE ${OPENMM_INCLUDE_DIR})
endif()
pleat_tests(rna PRIVATE pleat_rna hwy::hwy)
pleat_tests(ops WHOLE TORCH PRIVATE pleat_ops hwy::hwy)
add_subdirectory(ops/cuda)

pleat_library(torch_support TORCH PUBLIC pleat_support pleat_bench)
pleat_tests(model WHOLE TORCH PRIVATE pleat_torch_support nlohmann_json::nlohmann_json)
foreach(folder runtime geometry data loss weights predict eval train parity)
  pleat_tests(${folder} TORCH PRIVATE pleat_torch_support nlohmann_json::nlohmann_json)
endforeach()
target_link_libraries(test_weights PRIVATE ZLIB::ZLIB)
target_link_libraries(test_train PRIVATE pleat_rna)

pleat_tests(cli TORCH PRIVATE pleat_torch_support pleat_relax nlohmann_json::nlohmann_json)
target_compile_definitions(test_cli PRIVATE PLEAT_PROGRAM="$<TARGET_FILE:pleat>")
if(MPI_CXX_FOUND)
  target_compile_definitions(test_cli PRIVATE PLEAT_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()
add_dependencies(test_cli pleat)

# GCC 16.2 takes the destructor of a temporary's vector there for a free of stack memory.
set_source_files_properties(data/chain_templates_test.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-free-nonheap-object>)
