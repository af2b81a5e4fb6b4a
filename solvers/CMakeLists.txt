find_package(nlohmann_json 3.9 REQUIRED)

# NVRTC gets the GPU's kernels as one text, with their own headers in place.
file(READ src/fdtd/kernels/gpu.cu gpu_text)
foreach(header stencil.h launches.h update-inl.h gpu.cu)
  file(READ src/fdtd/kernels/${header} text)
  string(REPLACE "#include \"fdtd/kernels/${header}\"" "${text}" gpu_text "${gpu_text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/fdtd/kernels/${header})
endforeach()
configure_file(src/fdtd/engine/gpu_text.cpp.in gpu_text.cpp @ONLY)

# The report's page, with its style and its scripts in place.
file(READ src/page/page.html page_text)
foreach(part page.html page.css charts.js film.js page.js)
  file(READ src/page/${part} text)
  string(REPLACE "@${part}@" "${text}" page_text "${page_text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/page/${part})
endforeach()
configure_file(src/page/page_text.cpp.in page_text.cpp @ONLY)

poynting_layer(solvers
  ${CMAKE_CURRENT_BINARY_DIR}/gpu_text.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp
  src/page/details.cpp src/page/film.cpp src/page/page.cpp
  src/fdtd/simulation.cpp
  src/fdtd/engine/batch.cpp src/fdtd/engine/engine.cpp src/fdtd/engine/halos.cpp
  src/fdtd/engine/sweep.cpp
  src/fdtd/gradient/adjoint.cpp src/fdtd/gradient/operation.cpp src/fdtd/gradient/region.cpp
  src/fdtd/grid/circuits.cpp src/fdtd/grid/interpolation.cpp src/fdtd/grid/media.cpp
  src/fdtd/grid/mesh.cpp src/fdtd/grid/mur.cpp src/fdtd/grid/scheme.cpp src/fdtd/grid/slab.cpp
  src/fdtd/grid/storage.cpp
  src/fdtd/kernels/cpu.cpp
  src/fdtd/monitors/patch.cpp src/fdtd/monitors/ports.cpp
  src/fdtd/monitors/snapshots.cpp src/fdtd/monitors/spectra.cpp
  src/fdtd/monitors/surface.cpp src/fdtd/monitors/traces.cpp
  src/fdtd/output/checkpoint.cpp src/fdtd/output/doubts.cpp src/fdtd/output/geometry_pictures.cpp
  src/fdtd/output/result_pictures.cpp src/fdtd/output/results.cpp
  src/fdtd/setup/checks.cpp src/fdtd/setup/meshing.cpp src/fdtd/setup/monitor_settings.cpp
  src/fdtd/setup/resolution.cpp src/fdtd/setup/study.cpp
  src/fdtd/sources/excitation.cpp src/fdtd/sources/initial_fields.cpp src/fdtd/sources/plane_wave.cpp
  src/estimate.cpp src/fit.cpp src/job.cpp src/optimize.cpp src/predict.cpp src/predictor.cpp src/simulate.cpp
  src/simulation_job.cpp src/simulator.cpp src/train.cpp
  src/benchmark.cpp src/convert/convert.cpp src/convert/converted_model.cpp src/convert/export.cpp
  src/convert/import.cpp src/convert/lowering.cpp src/convert/migrate.cpp src/convert/probe.cpp
  src/convert/quantize.cpp src/convert/rounding.cpp
  src/design/density.cpp src/design/dimensions.cpp src/design/objective.cpp src/design/search.cpp
  src/design/settings.cpp src/design/specification.cpp src/design/trials.cpp
  src/design/verified_search.cpp src/design/winner.cpp
  src/evaluation/figures.cpp src/evaluation/grid.cpp src/evaluation/reference.cpp
  src/evaluation/simulated_reference.cpp
  src/pinn/networks.cpp src/pinn/objective.cpp src/pinn/pinn.cpp src/pinn/settings.cpp
  src/pinn/space.cpp src/pinn/verdict.cpp
  src/pinn/custom/boundary.cpp src/pinn/custom/custom_model.cpp src/pinn/custom/formulation.cpp
  src/pinn/custom/scales.cpp
  src/pinn/maxwell/arrival_times.cpp src/pinn/maxwell/collocation.cpp src/pinn/maxwell/defaults.cpp
  src/pinn/maxwell/field_model.cpp src/pinn/maxwell/formulation.cpp src/pinn/maxwell/limits.cpp
  src/pinn/maxwell/plane_waves.cpp src/pinn/maxwell/regions.cpp src/pinn/maxwell/residuals.cpp
  src/pinn/sampling/populations.cpp src/pinn/sampling/sampler.cpp
  src/surrogate/assessment.cpp src/surrogate/blend.cpp src/surrogate/data_section.cpp
  src/surrogate/dataset.cpp src/surrogate/intervals.cpp src/surrogate/labels.cpp
  src/surrogate/gaussian_process.cpp src/surrogate/learner.cpp src/surrogate/networks.cpp
  src/surrogate/objective.cpp src/surrogate/poles.cpp src/surrogate/surrogate.cpp
  src/training/checkpoint.cpp src/training/history.cpp src/training/loop.cpp
  src/training/precision_report.cpp src/training/sequences.cpp src/training/settings.cpp
  src/training/shards.cpp src/training/steppers.cpp
  src/runs/report.cpp src/runs/run_folder.cpp src/runs/run_log.cpp src/runs/team.cpp
  src/runs/stored_summary.cpp
  src/sweep/dataset.cpp src/sweep/definition.cpp src/sweep/launch.cpp src/sweep/ledger.cpp
  src/sweep/local_launcher.cpp src/sweep/plan.cpp src/sweep/slurm.cpp src/sweep/slurm_launcher.cpp
  src/sweep/states.cpp src/sweep/sweep.cpp src/sweep/table.cpp src/sweep/values.cpp
  src/sweep/worker.cpp)
# As for the kernels of autodiff/.
set_source_files_properties(src/fdtd/kernels/cpu.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(src/runs/report.cpp PROPERTIES
  COMPILE_DEFINITIONS POYNTING_VERSION="${PROJECT_VERSION}")
target_link_libraries(poynting_solvers PUBLIC poynting_physics
                                       PRIVATE hwy::hwy OpenMP::OpenMP_CXX
                                               $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
