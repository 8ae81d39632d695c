cmake_minimum_required(VERSION 4.4)
project(Pleat VERSION 0.4.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Pleat needs GCC 16, not ${CMAKE_CXX_COMPILER_VERSION}; ./run brings its own")
endif()

option(PLEAT_BUILD_TESTS "Build the tests" ON)
set(PLEAT_SANITIZERS "" CACHE STRING "What to give -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(CMAKE_CUDA_HOST_COMPILER)
  enable_language(CUDA) # Before LibTorch's package can hand nvcc a Clang that is too new for it.
endif()

find_package(CLI11 REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
# The installed package finds these again for its users.
set(pleat_packages
  fmt gemmi hwy indicators libzip mimalloc nlohmann_json OpenMP osqp Threads yaml-cpp ZLIB)
foreach(package IN LISTS pleat_packages)
  find_package(${package} REQUIRED)
endforeach()
find_package(Torch 2.10 REQUIRED)

include(cmake/Targets.cmake)

# A folder may use only the folders listed before it.
pleat_library(csrc/base
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE indicators::indicators yaml-cpp::yaml-cpp ZLIB::ZLIB)
pleat_embed_presets(csrc/base/presets.cpp)
pleat_library(csrc/report PUBLIC pleat_base PRIVATE nlohmann_json::nlohmann_json)
pleat_library(csrc/bio PUBLIC pleat_base PRIVATE gemmi::gemmi_cpp nlohmann_json::nlohmann_json)
pleat_library(csrc/metrics PUBLIC pleat_bio PRIVATE gemmi::gemmi_cpp hwy::hwy)
include(cmake/Relax.cmake)
pleat_library(csrc/rna
  PUBLIC pleat_base
  PRIVATE pleat_bio hwy::hwy nlohmann_json::nlohmann_json osqp::osqp)
pleat_library(csrc/runtime TORCH PUBLIC pleat_base PRIVATE mimalloc)
if(MPI_CXX_FOUND)
  target_link_libraries(pleat_runtime PRIVATE $<LINK_ONLY:MPI::MPI_CXX>)
  # For this file alone, so that the others' flags stay those of the precompiled header.
  set_source_files_properties(csrc/runtime/ranks.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    INCLUDE_DIRECTORIES "${MPI_CXX_INCLUDE_DIRS}"
    COMPILE_DEFINITIONS "PLEAT_MPI;${MPI_CXX_COMPILE_DEFINITIONS}")
endif()
pleat_library(csrc/geometry TORCH PUBLIC pleat_bio pleat_runtime)
pleat_library(csrc/ops TORCH PUBLIC pleat_runtime PRIVATE hwy::hwy)
file(GLOB simd_sources CONFIGURE_DEPENDS csrc/ops/cpu/simd/*.cpp) # These know nothing of LibTorch.
set_source_files_properties(${simd_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
include(cmake/Cuda.cmake)
pleat_library(csrc/data TORCH PUBLIC pleat_geometry pleat_runtime)
pleat_library(csrc/model TORCH PUBLIC pleat_data pleat_ops)
pleat_library(csrc/loss TORCH PUBLIC pleat_model pleat_metrics)
pleat_library(csrc/weights TORCH PUBLIC pleat_model
  PRIVATE libzip::zip nlohmann_json::nlohmann_json)
pleat_library(csrc/predict TORCH PUBLIC pleat_weights pleat_metrics pleat_report gemmi::headers
  PRIVATE nlohmann_json::nlohmann_json)
pleat_library(eval TORCH PUBLIC pleat_predict PRIVATE nlohmann_json::nlohmann_json)
pleat_library(train TORCH PUBLIC pleat_eval pleat_loss nlohmann_json::nlohmann_json)
pleat_library(tools/bench TORCH PUBLIC pleat_train)

include(cmake/Program.cmake)
include(cmake/Install.cmake)

if(PLEAT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
