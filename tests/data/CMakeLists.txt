poynting_tests(data
  config_test.cpp csv_test.cpp engine_files_test.cpp exchange_test.cpp files_test.cpp hdf5_test.cpp
  loader_test.cpp pictures_test.cpp responses_test.cpp table_test.cpp text_test.cpp
  events_test.cpp system_test.cpp touchstone_test.cpp units_test.cpp)
target_link_libraries(data_tests PRIVATE HDF5::HDF5 PNG::PNG)
if(POYNTING_HAS_ONNX)
  target_sources(data_tests PRIVATE onnx_nodes_test.cpp onnx_test.cpp)
endif()
