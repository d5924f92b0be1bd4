conform_layer(harness USES conform::core conform::metaops conform::oracle conform::reports
                           rapidcheck CLI11::CLI11 Threads::Threads)
conform_embed(conform_harness worker_sources python/torch_conform/worker/*.py)
conform_embed(conform_harness seed_files corpus/seeds/*.jsonl)
conform_embed(conform_harness known_files corpus/known/*.json)

add_executable(conform cli/main.cpp)
target_link_libraries(conform PRIVATE conform::harness)
