"""A job as Azure ML's requests: its environment, its code, and the job itself."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from fluentjobs.backends.azureml.command_job import command_job
from fluentjobs.backends.azureml.places import declare_places
from fluentjobs.backends.azureml.rules import RULES, SPARK_RULES
from fluentjobs.backends.azureml.spark_job import SPARK_MACHINES, spark_job
from fluentjobs.backends.endpoints import origin
from fluentjobs.backends.identity import IdRule, body_fingerprint, digest
from fluentjobs.backends.startup import Startup
from fluentjobs.backends.support import Review, present
from fluentjobs.launch.plan import make_plan
from fluentjobs.model.spec import JobSpec
from fluentjobs.runs.payload import Payload, Request

if TYPE_CHECKING:
    from fluentjobs.backends.azureml.backend import AzureML
    from fluentjobs.backends.code import Listing

HOST = "management.azure.com"
VERSION = "api-version=2025-12-01"
IDS = IdRule("A-Za-z0-9", "A-Za-z0-9_-", 255, "a letter or digit, and then also '-' and '_'")
FINGERPRINT = "fluentjobs.fingerprint"
LATEST = "<latest>"  # Filled in at submission, as is the next.
UPLOADED = "<uploaded folder>"
ENVIRONMENT = r"azureml://registries/\S+|(?:azureml:)?(\w[\w.-]*)(?::(\w[\w.-]*)|@latest)"


class Code(NamedTuple):
    listing: Listing
    digest: str
    id: str


class Rendered(NamedTuple):
    payload: Payload
    environment: Request | None
    code: Code | None


def workspace_id(backend: AzureML) -> str:
    return (
        f"/subscriptions/{backend.subscription_id}/resourceGroups/{backend.resource_group}"
        f"/providers/Microsoft.MachineLearningServices/workspaces/{backend.workspace}"
    )


def url(backend: AzureML, resource: str) -> str:
    return f"{origin(backend.endpoint, HOST)}{resource}?{VERSION}"


def code_requests(backend: AzureML, code: Code, folder: str = UPLOADED) -> tuple[Request, Request]:
    """The calls before and after the upload of the files."""
    start = {"pendingUploadType": "TemporaryBlobReference"}
    version = {"properties": {"codeUri": folder, "isAnonymous": True}}
    return (
        Request("POST", url(backend, f"{code.id}/startPendingUpload"), start),
        Request("PUT", url(backend, code.id), version),
    )


def render(
    spec: JobSpec, backend: AzureML, run_id: str | None, *, submitting: bool = False
) -> Rendered:
    id = IDS.for_render(spec.name, run_id)
    plan = make_plan(spec)
    is_spark, workspace = plan.kind == "spark", workspace_id(backend)
    review = Review("AzureML", spec, SPARK_RULES if is_spark else RULES)
    review.notes += plan.notes
    listing = review.code()
    code = listing and _code(listing, workspace)
    startup = Startup(spec, plan, id, review, listing)
    places = declare_places(startup, workspace, review)
    serverless = backend.compute == "serverless"
    job = (
        spark_job(startup, serverless, review)
        if is_spark
        else command_job(startup, listing, review)
    )
    startup.conclude()
    environment_id, environment = _environment(spec, backend, is_spark, review)
    properties = {
        "displayName": spec.display_name,
        "experimentName": backend.experiment,
        "computeId": None if serverless else f"{workspace}/computes/{backend.compute}",
        "environmentId": environment_id,
        "codeId": code and code.id,
        **job,
        **places,
        "tags": _tags(spec, review) or None,
    }
    _size(spec, properties, serverless, review)
    notes = review.conclude()
    body = review.overridden({"properties": present(properties)}, "properties.properties")
    fields = body["properties"]
    fields["properties"][FINGERPRINT] = body_fingerprint(body)

    def job_file() -> str:
        from fluentjobs.backends.azureml.job_file import job_file

        made = {environment_id or "": {"image": spec.image}} if environment else {}
        return job_file(
            backend, id, fields, {**made, **({code.id: str(code.listing.root)} if code else {})}
        )

    payload = Payload(
        method="PUT",
        url=url(backend, f"{workspace}/jobs/{id}"),
        body=body,
        notes=notes,
        code_files=listing.names if listing else (),
        before=(*filter(None, [environment]), *(code_requests(backend, code) if code else ())),
        cli=job_file,
    )
    return Rendered(payload, environment, code)


def _code(listing: Listing, workspace: str) -> Code:
    """The asset is named after its content, in the form of the UUID that Azure's own tools use."""
    content = listing.digest()
    name = "-".join(content[a:b] for a, b in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32)))
    return Code(listing, content, f"{workspace}/codes/{name}/versions/1")


def _environment(
    spec: JobSpec, backend: AzureML, is_spark: bool, review: Review
) -> tuple[str | None, Request | None]:
    """The environment's id, and the request that makes it from the job's image."""
    environments = f"{workspace_id(backend)}/environments"
    if backend.environment:
        if spec.image and not is_spark:
            review.note(
                "image", f"the backend's environment {backend.environment} takes its place."
            )
        named = re.fullmatch(ENVIRONMENT, backend.environment)
        if named and named[1]:
            return f"{environments}/{named[1]}/versions/{named[2] or LATEST}", None
        return backend.environment, None
    if is_spark:
        return None, None
    if spec.image is None:
        review.refuse("image", "Azure ML needs an image, or AzureML(environment='NAME:VERSION').")
        return None, None
    # An environment's image cannot change, so its version is the hash of the image's name.
    id = f"{environments}/CliV2AnonymousEnvironment/versions/{digest(spec.image)}"
    body = {"properties": {"image": spec.image, "isAnonymous": True}}
    return id, Request("PUT", url(backend, id), body)


def _size(spec: JobSpec, properties: dict[str, Any], serverless: bool, review: Review) -> None:
    sizes = {role: types.azure for role, types in spec.machine_types.items() if types.azure}
    machine = sizes.pop("all", None)
    if sizes:
        review.refuse("machine_types", "all of a job's nodes are alike. Give it without role=.")
    elif machine and "resources" in properties:
        if spec.program.toolkit == "spark" and machine.lower() not in SPARK_MACHINES:
            review.refuse("machine_types", f"Spark runs only on {', '.join(SPARK_MACHINES)}.")
        properties["resources"]["instanceType"] = machine
    elif spec.machine_types:
        review.note("machine_types", "unused, so the compute decides.")
    if serverless and spec.gpu and not machine:
        review.refuse(
            "gpu",
            "serverless compute has none unless its machine is named. Add, for instance, "
            "with_machine_type(azure='Standard_NC4as_T4_v3').",
        )
    if spec.spot and spec.program.toolkit != "spark":
        if serverless:
            properties["queueSettings"] = {"jobTier": "Spot"}
        else:
            review.note("spot", "the compute's own tier decides this.")


def _tags(spec: JobSpec, review: Review) -> dict[str, str]:
    tags = dict(spec.labels)
    if len(tags) > 50 or any(len(name) > 100 or len(value) > 1000 for name, value in tags.items()):
        review.refuse(
            "labels", "Azure ML takes 50, with names up to 100 and values up to 1000 long."
        )
    return tags
