# AQ_DB_PASSWORD and AQ_DATA come from the environment or from docker/.env. See docs/scaling.md.
name: aqlib

x-aq: &aq
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  restart: unless-stopped

x-no-reporting: &no-reporting
  DO_NOT_TRACK: "1"
  PREFECT_SERVER_ANALYTICS_ENABLED: "false"
  PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
  PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
  PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
  MLFLOW_DISABLE_TELEMETRY: "true"
  MLFLOW_MODEL_CATALOG_URI: ""
  MLFLOW_DISABLE_AGENT_HINT: "true"
  MLFLOW_ENABLE_AI_GATEWAY: "false"
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"

x-checks: &checks
  interval: 10s
  timeout: 10s
  start_period: 120s

services:
  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: aq
      POSTGRES_PASSWORD: &password ${AQ_DB_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, --dbname, "postgresql://aq@postgres:5432/mlflow"]

  prefect:
    <<: *aq
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      <<: *no-reporting
      PGPASSWORD: *password
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://aq@postgres:5432/prefect
      PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE: "100"
      PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE: "100"
      PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL: "2"
      PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE: "100"
      PREFECT_SERVER_SERVICES_EVENT_PERSISTER_READ_BATCH_SIZE: "100"
      PREFECT_SERVER_SERVICES_CANCELLATION_CLEANUP_LOOP_SECONDS: "120"
      PREFECT_SERVER_SERVICES_CLEANUP_RECONCILER_LOOP_SECONDS: "120"
      PREFECT_SERVER_SERVICES_FOREMAN_LOOP_SECONDS: "120"
      PREFECT_SERVER_SERVICES_LATE_RUNS_LOOP_SECONDS: "120"
      PREFECT_SERVER_SERVICES_PAUSE_EXPIRATIONS_LOOP_SECONDS: "120"
      PREFECT_SERVER_SERVICES_REPOSSESSOR_LOOP_SECONDS: "120"
      PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS: "30"
      PREFECT_SERVER_EVENTS_PROACTIVE_GRANULARITY: "PT60S"
      PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS: http://127.0.0.1
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/aq/ui
    ports: ["127.0.0.1:4200:4200"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/ready')"]

  mlflow:
    <<: *aq
    command: >-
      mlflow server --host 0.0.0.0 --port 5000 --workers 1
      --backend-store-uri postgresql+psycopg2://aq@postgres:5432/mlflow
      --artifacts-destination /artifacts
      --allowed-hosts mlflow:5000,127.0.0.1:5000,localhost:5000
    environment:
      <<: *no-reporting
      PGPASSWORD: *password
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["artifacts:/artifacts"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]

  deployments:
    <<: *aq
    command: aq ui
    environment:
      AQ_HOME: /workspace
      AQ_MLFLOW_URL: http://127.0.0.1:5000
      DASK_SCHEDULER_ADDRESS: tcp://scheduler:8786
      MLFLOW_TRACKING_URI: http://mlflow:5000
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_UI_URL: http://127.0.0.1:4200
    volumes:
      - workspace:/workspace
      - ${AQ_DATA:?name the folder of your measurements}:/data:ro
    depends_on:
      prefect: {condition: service_healthy}
      mlflow: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - >-
          import json, urllib.request as r;
          answer = r.urlopen('http://prefect:4200/api/deployments/name/sweep/beijing');
          assert json.load(answer)['status'] == 'READY'

  # Whoever reaches a scheduler can run code on its workers, so its port is not published.
  scheduler:
    <<: *aq
    command: dask scheduler --host 0.0.0.0 --port 8786 --no-dashboard --dashboard-address 127.0.0.1:8787
    healthcheck: &dask-check
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *aq
    command: dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:8787
    deploy: {replicas: 2}
    depends_on:
      scheduler: {condition: service_healthy}
    healthcheck: *dask-check

volumes:
  postgres:
  artifacts:
  workspace:
