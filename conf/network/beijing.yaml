# @package networks
# Table 5 of the Beijing paper. Its "input layer of neurons" is the first hidden layer.
LM: {kind: perceptron, hidden: [10, 30, 15], solver: {name: lm}, training: "${training}"}
BR1: {kind: perceptron, hidden: [10, 30, 15], solver: {name: br}, training: "${training}"}
BR2: {kind: perceptron, hidden: [25, 30, 15], solver: {name: br}, training: "${training}"}
BR3: {kind: perceptron, hidden: [10, 30, 15, 10], solver: {name: br}, training: "${training}"}
BR4: {kind: perceptron, hidden: [25, 30, 15, 10], solver: {name: br}, training: "${training}"}
CGB: {kind: perceptron, hidden: [30, 30, 15, 10], solver: {name: cgb}, training: "${training}"}
CGF: {kind: perceptron, hidden: [30, 30, 15, 10], solver: {name: cgf}, training: "${training}"}
CGP: {kind: perceptron, hidden: [30, 30, 15, 10], solver: {name: cgp}, training: "${training}"}
OSS: {kind: perceptron, hidden: [30, 30, 15, 10], solver: {name: oss}, training: "${training}"}
SCG: {kind: perceptron, hidden: [30, 30, 15, 10], solver: {name: scg}, training: "${training}"}
