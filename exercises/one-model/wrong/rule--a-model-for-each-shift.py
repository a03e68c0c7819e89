import json
import numpy as np
from ascendlab import acl, workbook
from ascendlab.projects.atc import build_models

def load(entry):
    folder = workbook.scratch("21-exercise")
    (folder / "op.json").write_text(json.dumps([entry]))
    for model in build_models(folder / "op.json", folder, "Ascend910B1"):
        data = model.read_bytes()
        acl.check(acl.aclopLoad(data, len(data)))

def nd(*shape):
    return {"format": "ND", "shape": list(shape), "type": "float"}

def shifted(x, shifts):
    source, out = acl.DeviceArray.from_numpy(x), acl.DeviceArray(x.shape, np.float32)
    results = []
    for shift in shifts:
        load({"op": "Adds", "input_desc": [nd(*x.shape)],
              "attr": [{"name": "value", "type": "float", "value": shift}],
              "output_desc": [nd(*x.shape)]})
        acl.run_model("Adds", [source], [out], {"value": shift})
        acl.synchronize()
        results.append(out.numpy())
    return np.stack(results)
