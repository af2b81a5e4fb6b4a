find_package(nlohmann_json 3.9 REQUIRED)

if(POYNTING_HAS_CAD)
  poynting_layer(cad EXCLUDE libraries/absent)
  target_link_libraries(poynting_cad PRIVATE Poynting::assimp Poynting::clipper)
else()
  poynting_layer(cad EXCLUDE "libraries/(assimp|clipper)")
endif()
target_link_libraries(poynting_cad PUBLIC poynting_data
                                   PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
