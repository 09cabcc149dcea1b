# Serves what `taxorel export --output=checkpoints/served` wrote, or the folder in TAXOREL_EXPORTS.
name: taxorel

services:
  serving:
    image: tensorflow/serving:2.21.0
    entrypoint: tensorflow_model_server
    command:
      - --port=8500
      - --rest_api_port=8501
      - --rest_api_timeout_in_ms=180000 # enough for a full queue of new terms on two cores
      - --model_config_file=/config/models.config
      - --enable_batching=true
      - --batching_parameters_file=/config/batching.config
    environment:
      TF_ENABLE_ONEDNN_OPTS: "1" # off by default on some processors; see docs/serving.md
    ports: # TF Serving asks for no password, so only this machine may call it
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
      - ${TAXOREL_EXPORTS:-../../checkpoints/served}:/models/taxorel:ro
      - ./models.config:/config/models.config:ro
      - ./batching.config:/config/batching.config:ro
    restart: unless-stopped
