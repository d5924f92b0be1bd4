conform_layer(core USES fmt::fmt nlohmann_json::nlohmann_json)
conform_embed(conform_core operator_files corpus/operators/*)
target_compile_definitions(conform_core PRIVATE CONFORM_VERSION="${PROJECT_VERSION}")
