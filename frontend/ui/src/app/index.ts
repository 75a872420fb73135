// `neutron-ui/app`: what the screens of an app share. Importing it starts the SDK.
export { hasCode, isAwaitingApproval } from "../errors.ts";
export { Facts } from "../Facts.tsx";
export { useAction } from "../useAction.ts";
export { useSettled } from "../useSettled.ts";
export { ActionButton, attempt, orHandOver } from "./actions.tsx";
export { backendOf, type Pages, type Read } from "./backend.ts";
export { DataTable, PagedTable, Pager } from "./DataTable.tsx";
export { ask, type FormSpec, given, optionsOf } from "./forms.tsx";
export { Loaded, Tabs, words } from "./layout.tsx";
export { mount, openDialog, tell } from "./root.tsx";
