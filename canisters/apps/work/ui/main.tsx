// The work board's tile.
import "./work.css";

import { Columns3, Pencil, Plus } from "lucide-react";
import { Button, EmptyState, Select } from "neutron-ui";
import { ask, attempt, Loaded, mount, Tabs } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { type Output, useRead, write } from "./backend.ts";
import { Board } from "./Board.tsx";
import { createItem } from "./Item.tsx";
import { Plans } from "./Plans.tsx";

function editProject({ id, name }: Output<"work.projects.create">): void {
  ask({
    title: "Edit project",
    submit: "Save",
    fields: { name: { label: "Name", value: name } },
    remove: { label: "Delete project", onRemove: () => write("work.projects.delete", { id }) },
    onSubmit: (text) => write("work.projects.update", { id, ...text }),
  });
}

function Projects({ projects, chosen: first }: Output<"work.projects.list">): ReactNode {
  const [chosen, setChosen] = useState(first);
  function choose(id: string): void {
    setChosen(id);
    // A tile has no storage of its own.
    void attempt(() => write("work.projects.choose", { id }));
  }
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  const createProject = (): void =>
    ask({
      title: "New project",
      submit: "Create",
      fields: { name: { label: "Name" } },
      onSubmit: async ({ name }) => choose((await write("work.projects.create", { name })).id),
    });
  const add = (
    <Button variant={project ? "quiet" : "primary"} onPress={createProject}>
      New project
    </Button>
  );
  if (!project) {
    return (
      <EmptyState icon={Columns3} title="No projects yet" action={add}>
        A project is a board and its plans, which you and your agents share.
      </EmptyState>
    );
  }
  return (
    <>
      <div className="row">
        <Select
          label="Project"
          hideLabel
          value={project.id}
          onChange={choose}
          options={projects.map(({ id, name }) => ({ value: id, label: name }))}
        />
        <Button
          variant="quiet"
          icon={Pencil}
          aria-label="Edit project"
          onPress={() => editProject(project)}
        />
        {add}
        <span className="grow" />
        <Button variant="primary" icon={Plus} onPress={() => createItem(project.id)}>
          New item
        </Button>
      </div>
      <Tabs
        key={project.id}
        label="Project"
        tabs={{
          board: { title: "Board", content: <Board project={project} /> },
          plans: {
            title: "Plans",
            count: project.plan_count,
            content: <Plans project={project.id} />,
          },
        }}
      />
    </>
  );
}

function Work(): ReactNode {
  return (
    <main className="screen stack work">
      <h1 className="visually-hidden">Work board</h1>
      <Loaded read={useRead("work.projects.list", { limit: 200 })}>
        {(it) => <Projects {...it} />}
      </Loaded>
    </main>
  );
}

mount(<Work />);
