conform_layer(oracle USES conform::core Eigen3::Eigen)
