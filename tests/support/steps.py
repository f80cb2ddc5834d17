"""Small steps, and one pipeline that every backend must run alike."""

import json

import fluentjobs as fj
from support import AWKWARD, write
from support.clouds import IMAGE


def step(name, line="true", *args, nodes=1):
    """A step that runs a line of shell, in which the arguments are $1 and so on."""
    stage = fj.define(name).with_node_count(nodes).define_container().with_image(IMAGE)
    return stage.with_command("sh", "-c", line, name, *args).attach()


def writer(name, text):
    line = 'printf "%s\\n" "$1" >"$2"'
    return step(name, line, text, fj.output_path("text")).with_file_output("text")


def states(run):
    return {name: step.status().state.name for name, step in run.steps.items()}


# A later step must receive this unchanged, though nobody saw it when the pipeline was rendered.
RESULT = " ".join(word for word in AWKWARD if "{{" not in word) + "\n"
PARAM = 'it\'s "$(X)" $$ `id` \\n\n'


def relay(nodes=1):
    """The last step prints what it got, as JSON."""
    write("code/show.py", SHOW)
    first = writer("first", RESULT)
    files = step("files", 'echo stored >"$1/file"', fj.output_path("out"))
    files = files.with_output_directory("out")
    text, param = first.output("text"), fj.param("word", "unused")
    last = (
        fj.define("last")
        .with_node_count(nodes)
        .define_python()
        .with_python_script_file("show.py")
        .with_args(text, fj.concat("--word=", param, "/", text), *AWKWARD)
        .attach()
        .with_code("code")
        .with_container_image(IMAGE)
        .with_environment_variables({"TEXT": text, "WORD": param})
        .with_input_directory("stored", files.output_directory("out"))
    )
    return fj.pipeline("relay", last, on_exit=step("end", 'echo "$FLUENTJOBS_PIPELINE_STATE"'))


SHOW = """\
import json, os, sys
stored = open(os.environ["FLUENTJOBS_INPUT_STORED"] + "/file").read()
print(json.dumps([sys.argv[1:], os.environ["TEXT"], os.environ["WORD"], stored]))
"""
RELAYED = json.dumps([[RESULT, f"--word={PARAM}/{RESULT}", *AWKWARD], RESULT, PARAM, "stored\n"])


def forked():
    """One branch fails, and the other takes longer."""
    bad = step("bad", "echo broken; exit 3")
    later = step("later").after(step("next").after(bad))
    good = step("good").after(step("slow", "sleep 0.3"))
    handler = step("end", 'echo "$FLUENTJOBS_PIPELINE_STATE"')
    return fj.pipeline("forked", later, good, on_exit=handler)


FORKED = {
    "bad": "FAILED",
    "next": "CANCELLED",
    "later": "CANCELLED",
    **dict.fromkeys(("slow", "good", "end"), "SUCCEEDED"),
}
