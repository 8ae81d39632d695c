# pleat_relax, which only refuses unless OpenMM is found. OpenMM ships no CMake package, and keeps
# its force fields in its Python package.

option(PLEAT_USE_OPENMM "Build relaxation, if OpenMM and pugixml are found" ON)

find_package(pugixml QUIET)
find_library(OPENMM_LIBRARY OpenMM)
find_path(OPENMM_INCLUDE_DIR OpenMM.h)
cmake_path(GET OPENMM_LIBRARY PARENT_PATH openmm_libraries)
file(GLOB openmm_data ${openmm_libraries}/python3*/site-packages/openmm/app/data)
find_file(OPENMM_AMBER99SB amber99sb.xml HINTS ${openmm_data})
find_path(OPENMM_PLUGINS ${CMAKE_SHARED_LIBRARY_PREFIX}OpenMMCPU${CMAKE_SHARED_LIBRARY_SUFFIX}
  HINTS ${openmm_libraries}/plugins)

if(PLEAT_USE_OPENMM AND pugixml_FOUND AND OPENMM_LIBRARY AND OPENMM_INCLUDE_DIR AND OPENMM_AMBER99SB
   AND OPENMM_PLUGINS)
  set(pleat_has_openmm ON)
  add_library(OpenMM::OpenMM UNKNOWN IMPORTED) # So that the installed package names no path.
  set_target_properties(OpenMM::OpenMM PROPERTIES IMPORTED_LOCATION ${OPENMM_LIBRARY})
  pleat_library(csrc/relax
    PUBLIC pleat_bio gemmi::headers
    PRIVATE pleat_metrics hwy::hwy pugixml::pugixml OpenMM::OpenMM ${CMAKE_DL_LIBS})
  target_include_directories(pleat_relax SYSTEM PRIVATE ${OPENMM_INCLUDE_DIR})
  target_compile_definitions(pleat_relax PUBLIC $<BUILD_INTERFACE:PLEAT_OPENMM>)
  pleat_embed(pleat_relax ${OPENMM_AMBER99SB})
else()
  message(STATUS "Building without OpenMM: pleat relax will refuse")
  add_library(pleat_relax STATIC csrc/relax/availability.cpp)
  target_link_libraries(pleat_relax PUBLIC pleat_bio)
endif()
