# A wheel must not need the system's fmt, and the header-only form is slower to compile.
if(SKBUILD)
  set(linked_in -header-only)
endif()
conform_layer(core USES fmt::fmt${linked_in} nlohmann_json::nlohmann_json)
conform_embed(conform_core operator_files corpus/operators/*)
target_compile_definitions(conform_core PRIVATE CONFORM_VERSION="${PROJECT_VERSION}")
