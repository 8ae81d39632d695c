cmake_minimum_required(VERSION 3.25)
project(Pleat VERSION 0.1.0 LANGUAGES CXX)

option(PLEAT_BUILD_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(gemmi REQUIRED)
find_package(hwy REQUIRED)
find_package(indicators REQUIRED)
find_package(libzip REQUIRED)
find_package(mimalloc REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(Torch 2.10 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

include(cmake/Targets.cmake)

# A folder may use only the folders listed before it.
pleat_library(csrc/base
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE indicators::indicators yaml-cpp::yaml-cpp ZLIB::ZLIB)
pleat_library(csrc/bio PUBLIC pleat_base PRIVATE gemmi::gemmi_cpp nlohmann_json::nlohmann_json)
pleat_library(csrc/metrics PUBLIC pleat_bio)
pleat_library(csrc/runtime TORCH PUBLIC pleat_base PRIVATE mimalloc)
pleat_library(csrc/ops TORCH PUBLIC pleat_runtime PRIVATE hwy::hwy)
include(cmake/Cuda.cmake)

if(PLEAT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
