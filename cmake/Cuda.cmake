# The CUDA back end, which is built whenever LibTorch has CUDA.

file(GLOB pleat_kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/csrc/ops/cuda/kernels/*.cu)
file(GLOB pleat_cuda_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/csrc/ops/cuda/*.cpp)
if(NOT TARGET torch_cuda)
  return()
endif()

# Code for sm_80 also runs on sm_86 and sm_89, and later cards compile the PTX for sm_90.
set(PLEAT_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "The cards that kernels are compiled for")

# LibTorch's package has enabled the CUDA language, and has hidden the user's settings behind its
# own choice of cards and host compiler.
unset(CMAKE_CUDA_FLAGS)
unset(CMAKE_CUDA_HOST_COMPILER)

add_library(pleat_kernels OBJECT ${pleat_kernel_sources})
target_include_directories(pleat_kernels PRIVATE ${PROJECT_SOURCE_DIR}/csrc)
target_compile_definitions(pleat_kernels PRIVATE PLEAT_CUDA_MACHINE="ops/cuda/kernels/ptx.cuh")
target_compile_options(pleat_kernels PRIVATE --generate-line-info --expt-relaxed-constexpr)
set_target_properties(pleat_kernels PROPERTIES
  CUDA_ARCHITECTURES "${PLEAT_CUDA_ARCHITECTURES}"
  CUDA_STANDARD 20 # The newest that nvcc 13.0 knows
  POSITION_INDEPENDENT_CODE ON)

target_sources(pleat_ops PRIVATE ${pleat_cuda_sources} $<TARGET_OBJECTS:pleat_kernels>)
target_link_libraries(pleat_ops PRIVATE CUDA::cudart)
target_compile_definitions(pleat_runtime PUBLIC PLEAT_CUDA=1)
