export { Button, type ButtonProps, CopyButton } from "./Button.tsx";
export { Card } from "./Card.tsx";
export { CancelButton, Confirm, Dialog, Modal } from "./Dialog.tsx";
export { isUnanswered, messageOf } from "./errors.ts";
export { Failed } from "./Failed.tsx";
export { Badge, EmptyState, Notice, Spinner, type Tone } from "./feedback.tsx";
export { Checkbox, Locked, Select, TextArea, TextField } from "./fields.tsx";
export { formatDateTime, formatRelative, Time, useNow } from "./time.tsx";
export { noteUnsaved, useUnsaved } from "./unsaved.ts";
