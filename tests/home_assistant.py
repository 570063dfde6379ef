"""A real Home Assistant, run by its own Python: FOLDER HTTP_PORT MQTT_PORT.

It starts only the parts that a door needs, so it looks for nothing on the network. Each line of its
input is a service call as JSON, and each line of its output a change of state or a note.
"""

import asyncio
import json
import sys
from pathlib import Path

import yaml
from homeassistant import bootstrap, config_entries, core, core_config, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.helpers.json import json_dumps
from homeassistant.setup import async_setup_component

VISIT = "event.front_visit"
NOTE = [{"event": "note", "event_data": {"message": "{{ message }}"}}]
TURN = {"turn": "binary_sensor.front_turn_wanted", "actions": NOTE}
BELL = {"doorbell": "event.front_doorbell", "actions": NOTE}
MANUAL = (Path(__file__).parents[1] / "docs/mqtt.md").read_text()
HOLD = yaml.safe_load(MANUAL.split("```yaml")[1].split("```")[0])
AUTOMATIONS = [
    {"alias": "Hold", "triggers": [{"trigger": "event", "event_type": "never"}], "actions": [HOLD]},
    {"alias": "Doorbell", "use_blueprint": {"path": "doorbell.yaml", "input": BELL}},
    {"alias": "Ask for a turn", "use_blueprint": {"path": "turn.yaml", "input": TURN}},
    {"use_blueprint": {"path": "notify.yaml", "input": {"visit": VISIT, "actions": NOTE}}},
    {
        "use_blueprint": {
            "path": "unlock.yaml",
            "input": {"visit": VISIT, "lock": "lock.smart", "seconds": 1},
        }
    },
]
SMART_LOCK = {"lock": [{"name": "smart", "command_topic": "smart/set"}]}


async def main(folder, http_port, mqtt_port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {
        "http": {"server_host": ["127.0.0.1"], "server_port": int(http_port)},
        "automation": AUTOMATIONS,
        "mqtt": [SMART_LOCK],
    }
    with open(f"{folder}/configuration.yaml", "w") as file:  # noqa: PTH123
        json.dump(config, file)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth_manager_from_config(hass, [], [])
    await core_config.async_process_ha_core_config(hass, {})

    @core.callback
    def tell(event):
        print(json_dumps(event.data.get("new_state") or dict(event.data)), flush=True)

    for kind in ("state_changed", "call_service", "note"):
        hass.bus.async_listen(kind, tell)
    for part in ("homeassistant", "http", "automation", "mqtt"):
        assert await async_setup_component(hass, part, config), part
    if not hass.config_entries.async_entries("mqtt"):
        flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
        answers = {
            "broker": "127.0.0.1",
            "port": int(mqtt_port),
            "other_settings": {"set_client_cert": False, "set_ca_cert": "off"},
        }
        flow = await hass.config_entries.flow.async_configure(flow["flow_id"], answers)
        assert flow["type"] == "create_entry", flow
    await hass.async_start()
    while line := await hass.async_add_executor_job(sys.stdin.readline):
        await hass.services.async_call(*json.loads(line), blocking=True)
    await hass.async_stop(force=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
