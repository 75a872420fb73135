// `neutron-ui/app`: what the screens of a bundled app share. Importing it starts the SDK.
export { ActionButton, attempt, useAction } from "./actions.tsx";
export { backendOf, hasCode, type Pages, type Read } from "./backend.ts";
export { DataTable, Pager } from "./DataTable.tsx";
export { ask, type FormSpec, given, optionsOf } from "./forms.tsx";
export { Facts, Loaded, Tabs, useSettled, words } from "./layout.tsx";
export { mount, openDialog, tell } from "./root.tsx";
