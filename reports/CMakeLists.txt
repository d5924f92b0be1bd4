conform_layer(reports USES conform::core)
conform_embed(conform_reports report_assets reports/assets/*.*)
conform_embed(conform_reports worker_sources python/torch_conform/worker/*.py)
conform_embed(conform_reports subject_sources python/torch_conform/worker/subjects/[a-z]*.py)
