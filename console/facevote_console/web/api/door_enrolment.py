"""Enrolling at a door."""

from litestar.params import FromPath

from facevote_console.learning import enrolling
from facevote_console.learning.enrolling import Enrolment
from facevote_console.web.api.shapes import api
from facevote_console.web.request import ConsoleRequest


@api("GET", "/people/{id:str}/door-enrolment", "manager")
def get_door_enrolment(request: ConsoleRequest, id: FromPath[str]) -> Enrolment:
    return enrolling.of(request.site, id)


@api("POST", "/people/{id:str}/door-enrolment", "manager")
def allow_door_enrolment(request: ConsoleRequest, id: FromPath[str]) -> Enrolment:
    enrolling.allow(request.site, request.actor, id)
    return enrolling.of(request.site, id)


@api("DELETE", "/people/{id:str}/door-enrolment", "manager", status_code=204)
def end_door_enrolment(request: ConsoleRequest, id: FromPath[str]) -> None:
    enrolling.take_back(request.site, request.actor, id)
