# bin/pleat, which has no LibTorch and so starts at once, and libexec/pleat-torch, which it runs for
# the commands that need tensors.

set(cli ${PROJECT_SOURCE_DIR}/tools/cli)
set(shared_sources cli11 inspect inspect_templates output program relax rna score)
list(TRANSFORM shared_sources REPLACE .+ ${cli}/\\0.cpp)

add_library(pleat_cli STATIC ${shared_sources})
target_link_libraries(pleat_cli PUBLIC
  pleat_metrics pleat_relax pleat_rna CLI11::CLI11 nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
target_compile_definitions(pleat_cli PUBLIC CLI11_COMPILE PLEAT_VERSION="${PROJECT_VERSION}")

add_executable(pleat-torch)
pleat_populate(pleat-torch ${cli} TORCH EXCEPT ${shared_sources} ${cli}/front.cpp
  PRIVATE pleat_cli pleat_bench)
set_target_properties(pleat-torch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)

add_executable(pleat ${cli}/front.cpp)
target_link_libraries(pleat PRIVATE pleat_cli)
add_dependencies(pleat pleat-torch)
