// Keeps Dash's controls and the view equal: see Binding in dashboard/parts.py.
import { change, current, put, setProps, setup, watch } from "./state.js";

const held = new Map(); // what each control last held, as JSON

const inView = ({ path, default: usual }) => path.reduce((within, name) => within?.[name], current()) ?? usual;

export function bound(control, given) {
  const binding = setup.bindings?.find((own) => own.control === control);
  if (!binding || given === undefined) return;
  const value = typeof binding.default === "number" ? Number(given) : (given ?? binding.default); // a form gives text
  const text = JSON.stringify(value);
  if (text === held.get(control)) return; // the echo of what was set below
  held.set(control, text);
  change([put(binding.path, text === JSON.stringify(binding.default) ? null : value)], { replace: binding.replace });
}

export function startBindings() {
  for (const binding of setup.bindings) {
    const [id, property] = binding.control.split(".");
    watch([binding.path[0]], () => {
      const value = inView(binding);
      if (JSON.stringify(value) === held.get(binding.control)) return;
      held.set(binding.control, JSON.stringify(value));
      setProps(id, { [property]: value });
    });
  }
}
