find_path(POYNTING_STB_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_path(POYNTING_PROTOZERO_DIR protozero/pbf_builder.hpp REQUIRED)
find_file(POYNTING_FONT DejaVuSans.ttf REQUIRED
  PATHS /usr/share /usr/local/share ${CMAKE_PREFIX_PATH}
  PATH_SUFFIXES fonts fonts/truetype/dejavu fonts/dejavu fonts/dejavu-sans-fonts fonts/TTF
  DOC "The TrueType font that is built in for the pictures")

poynting_layer(data)
target_include_directories(poynting_data SYSTEM PRIVATE ${POYNTING_STB_DIR}
  ${POYNTING_PROTOZERO_DIR} ${POYNTING_ZIP_DIR} ${wxWidgets_INCLUDE_DIRS})
target_compile_definitions(poynting_data PRIVATE ${wxWidgets_DEFINITIONS}
  POYNTING_FONT="${POYNTING_FONT}" POYNTING_VERSION="${PROJECT_VERSION}")
target_link_libraries(poynting_data PUBLIC poynting_runtime poynting_physics
                                    PRIVATE HDF5::HDF5 PNG::PNG ZLIB::ZLIB Threads::Threads
                                            Poynting::zip Poynting::wx_base)

# No solver links these.
add_subdirectory(cad)
add_subdirectory(config)
add_subdirectory(onnx)
