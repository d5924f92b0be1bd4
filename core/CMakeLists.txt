conform_layer(core USES fmt::fmt nlohmann_json::nlohmann_json)
conform_embed(conform_core operator_files corpus/operators/*)
set_source_files_properties(version.cpp PROPERTIES
                            COMPILE_DEFINITIONS CONFORM_VERSION="${PROJECT_VERSION}")
