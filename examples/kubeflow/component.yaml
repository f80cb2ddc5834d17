name: Cloud ML training on Vertex AI
description: Runs a training job on Vertex AI and waits for it. A retry adopts the same job.
inputs:
  - name: project_id
    type: String
    description: The Google Cloud project that runs the job.
  - name: python_module
    type: String
    default: ""
    description: The module to run.
  - name: package_uris
    type: List
    default: "[]"
    description: The packages in Cloud Storage that hold the module.
  - name: region
    type: String
    default: ""
    description: Where the job runs. Required, here or in training_input.
  - name: args
    type: List
    default: "[]"
    description: The program's arguments.
  - name: job_dir
    type: String
    default: ""
    description: A gs:// folder, which the program receives as --job-dir.
  - name: python_version
    type: String
    default: ""
    description: The runtime's Python. Vertex AI has only 3.7.
  - name: runtime_version
    type: String
    default: ""
    description: Cloud ML's runtime, for a job without an image.
  - name: master_image_uri
    type: String
    default: ""
    description: The master's image, and by default the others' too.
  - name: worker_image_uri
    type: String
    default: ""
    description: The workers' image.
  - name: training_input
    type: Dict
    default: "{}"
    description: ML Engine's TrainingInput. The inputs above replace its keys.
  - name: job_id_prefix
    type: String
    default: ""
    description: The start of a generated job id.
  - name: job_id
    type: String
    default: ""
    description: The job id, in place of a generated one.
  - name: wait_interval
    type: Integer
    default: "30"
    description: Seconds between looks at the job.
outputs:
  - name: job_id
    type: String
    description: The id that the job has as its display name.
  - name: job_dir
    type: String
    description: The job directory, or empty text.
  - name: MLPipeline UI metadata
    type: UI metadata
    description: Links to the job and its logs, and TensorBoard on the job directory.
implementation:
  container:
    # Build it from the Dockerfile beside this file, and put its name here.
    image: registry.example/fluentjobs:0.1.0
    command: [fluentjobs, cloud-ml-train]
    args:
      - --project_id
      - {inputValue: project_id}
      - --python_module
      - {inputValue: python_module}
      - --package_uris
      - {inputValue: package_uris}
      - --region
      - {inputValue: region}
      - --args
      - {inputValue: args}
      - --job_dir
      - {inputValue: job_dir}
      - --python_version
      - {inputValue: python_version}
      - --runtime_version
      - {inputValue: runtime_version}
      - --master_image_uri
      - {inputValue: master_image_uri}
      - --worker_image_uri
      - {inputValue: worker_image_uri}
      - --training_input
      - {inputValue: training_input}
      - --job_id_prefix
      - {inputValue: job_id_prefix}
      - --job_id
      - {inputValue: job_id}
      - --wait_interval
      - {inputValue: wait_interval}
      - --job_id_output_path
      - {outputPath: job_id}
      - --job_dir_output_path
      - {outputPath: job_dir}
      - --ui_metadata_path
      - {outputPath: MLPipeline UI metadata}
      - --step_id
      - "{{$.pipeline_job_uuid}}/{{$.pipeline_task_uuid}}/{{$.pipeline_task_name}}"
