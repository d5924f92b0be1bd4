conform_layer(reports USES conform::core ${pugixml_LIBRARY} ${utf8proc_LIBRARY})
target_include_directories(conform_reports SYSTEM PRIVATE ${pugixml_INCLUDE} ${utf8proc_INCLUDE}
                           ${mustache_INCLUDE})
conform_embed(conform_reports report_assets reports/assets/*.*)
conform_embed(conform_reports worker_sources python/torch_conform/worker/*.py)
conform_embed(conform_reports subject_sources python/torch_conform/worker/subjects/[a-z]*.py)
