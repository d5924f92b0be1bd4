conform_layer(reports USES conform::core)
conform_embed(conform_reports report_assets reports/assets/*.*)
