"""A SavedModel in TensorFlow's C++ loader, which TF Serving uses, called through its C API."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path

import numpy as np
from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef

from taxorel_tf.backend import tf

_STRING_BYTES = 24  # sizeof(TF_TString)


class LoaderError(Exception):
    pass


class _Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


class _Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("length", c_size_t), ("deallocator", c_void_p))


# A result's type and the arguments' types, as tensorflow/c/c_api.h declares them.
_P = c_void_p
_FUNCTIONS = {
    "NewStatus": (_P,),
    "DeleteStatus": (None, _P),
    "GetCode": (c_int, _P),
    "Message": (c_char_p, _P),
    "NewGraph": (_P,),
    "NewBuffer": (POINTER(_Buffer),),
    "NewSessionOptions": (_P,),
    "SetConfig": (None, _P, c_char_p, c_size_t, _P),
    "LoadSessionFromSavedModel": (_P, _P, _P, c_char_p, _P, c_int, _P, _P, _P),
    "GraphOperationByName": (_P, _P, c_char_p),
    "SessionRun": (None, _P, _P, _P, _P, c_int, _P, _P, c_int, _P, c_int, _P, _P),
    "AllocateTensor": (_P, c_int, _P, c_int, c_size_t),
    "DeleteTensor": (None, _P),
    "TensorData": (_P, _P),
    "TensorByteSize": (c_size_t, _P),
    "TensorType": (c_int, _P),
    "NumDims": (c_int, _P),
    "Dim": (c_int64, _P, c_int),
    "StringInit": (None, _P),
    "StringCopy": (None, _P, c_char_p, c_size_t),
    "StringGetDataPointer": (_P, _P),
    "StringGetSize": (c_size_t, _P),
}


@cache
def _api():
    library = ctypes.CDLL(str(next(Path(tf.sysconfig.get_lib()).glob("libtensorflow_cc.*"))))
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(library, f"TF_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def _checked(function, *arguments):
    status = _api().TF_NewStatus()
    try:
        result = function(*arguments, status)
        if _api().TF_GetCode(status):
            raise LoaderError(_api().TF_Message(status).decode())
        return result
    finally:
        _api().TF_DeleteStatus(status)


class Loaded:
    """`threads` is the size of each of the session's two pools; 0 leaves that to TensorFlow."""

    def __init__(self, folder, threads=0):
        api, self.folder = _api(), folder
        self._graph, meta, options = (
            api.TF_NewGraph(),
            api.TF_NewBuffer(),
            api.TF_NewSessionOptions(),
        )
        config = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=threads, inter_op_parallelism_threads=threads
        ).SerializeToString()
        _checked(api.TF_SetConfig, options, config, len(config))
        where = str(folder).encode(), byref(c_char_p(b"serve")), 1
        self._session = _checked(
            api.TF_LoadSessionFromSavedModel, options, None, *where, self._graph, meta
        )
        self.meta = MetaGraphDef.FromString(ctypes.string_at(meta[0].data, meta[0].length))

    def __call__(self, columns, signature="serving_default"):
        definition = self.meta.signature_def[signature]
        inputs, outputs = dict(definition.inputs), dict(definition.outputs)
        given = (c_void_p * len(inputs))(*(_strings(list(columns[name])) for name in inputs))
        found = (c_void_p * len(outputs))()
        feeds = self._ends(inputs), given, len(inputs)
        fetches = self._ends(outputs), found, len(outputs)
        try:
            _checked(_api().TF_SessionRun, self._session, None, *feeds, *fetches, None, 0, None)
            return dict(zip(outputs, map(_array, found), strict=True))
        finally:
            for tensor in filter(None, (*given, *found)):
                _api().TF_DeleteTensor(tensor)

    def _ends(self, tensors):
        names = (tensor.name.encode().split(b":") for tensor in tensors.values())
        ends = [(_api().TF_GraphOperationByName(self._graph, op), int(n)) for op, n in names]
        return (_Output * len(ends))(*ends)


def _strings(texts):
    api, kind, size = _api(), tf.string.as_datatype_enum, len(texts)
    tensor = api.TF_AllocateTensor(kind, byref(c_int64(size)), 1, size * _STRING_BYTES)
    for index, text in enumerate(map(tf.compat.as_bytes, texts)):
        cell = api.TF_TensorData(tensor) + index * _STRING_BYTES
        api.TF_StringInit(cell)
        api.TF_StringCopy(cell, text, len(text))
    return tensor


def _array(tensor):
    api = _api()
    shape = [api.TF_Dim(tensor, axis) for axis in range(api.TF_NumDims(tensor))]
    data, size = api.TF_TensorData(tensor) or 0, api.TF_TensorByteSize(tensor)
    if (dtype := tf.as_dtype(api.TF_TensorType(tensor))) != tf.string:
        return np.frombuffer(ctypes.string_at(data, size), dtype.as_numpy_dtype).reshape(shape)
    texts = [
        ctypes.string_at(api.TF_StringGetDataPointer(cell), api.TF_StringGetSize(cell))
        for cell in range(data, data + size, _STRING_BYTES)
    ]
    return np.array(texts, object).reshape(shape)
