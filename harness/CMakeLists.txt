conform_layer(harness USES conform::core conform::metaops conform::oracle conform::reports
                           rapidcheck Threads::Threads rt)
conform_embed(conform_harness seed_files corpus/seeds/*.jsonl)
conform_embed(conform_harness known_files corpus/known/*.json)
